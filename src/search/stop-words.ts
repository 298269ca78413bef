/** English function words, and the pieces that an apostrophe leaves of their contractions. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about above after again against all also am an and any are aren as at be because been before being below between
  both but by can cannot could couldn d did didn do does doesn doing don down during each few for from further had hadn
  has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just ll m me
  more most my myself no nor not of off on once only or other our ours ourselves out over own please re s same she
  should shouldn so some such t than that the their theirs them themselves then there these they this those through to
  too under until up us ve very was wasn we were weren what when where which while who whom why will with would wouldn
  you your yours yourself yourselves`.split(/\s+/),
);

/** Chinese pronouns, particles and the polite frame of a request. Longer ones first, since they become a pattern. */
export const CHINESE_FILLERS: readonly string[] =
  `为什么 怎么样 能不能 是不是 有没有 帮我 帮忙 给我 请问 麻烦 我们 你们 我想 我要 一下 一个 一些 这个 那个 这些 那些 哪些 什么 怎么 如何 可以
  我 你 的 了 吗 呢 吧 啊`.split(/\s+/);

const anyOf = (words: string) => `(?:${words.trim().split(/,\s+/).join('|')})`;

const YOU = '(?:you|u|ya)';
const ENGLISH_COURTESY = anyOf(String.raw`
  (?:i was |i am |i.?m )?(?:just )?(?:wondering (?:if|whether)|hoping(?: that)?),
  (?:if |hope )?${YOU} (?:can|could|would|might|don.?t mind|do not mind|wouldn.?t mind), be so (?:good|kind) as to,
  (?:can|could|would|will|might|do) ${YOU}(?: be (?:able|willing|kind enough) to| mind| think ${YOU} (?:can|could)),
  (?:can|could|would|will|might) (?:${YOU}|someone|somebody|anyone|anybody),
  (?:is it|would it be) possible(?: for ${YOU})? to, if possible, do me a favou?r,
  (?:when|whenever|if) ${YOU} (?:get|have) (?:a |the |some )?(?:chance|moment|minute|sec|second|time),
  (?:i|we)(?:.?d| would)(?: really)? (?:like|love|appreciate)(?: it if| ${YOU})?, (?:i|we)(?: really| just)? (?:need|want)(?: ${YOU})?,
  (?:i.?m|i am|we.?re|we are) (?:trying|looking) (?:to|for), how (?:do|can|should|would) (?:i|we|${YOU}), let.?s,
  (?:(?:tell|show|teach) me )?how to, it.?(?:d| would) be (?:great|nice), i.?(?:d| would) be grateful, (?:i )?appreciate (?:it|your help),
  (?:some |your |a little |need )help, help(?= (?:me|us|with)\b| ?[.!?]*$), (?:take|have) a (?:quick )?look, look (?:at|over|into),
  thanks?(?: ${YOU})?(?: (?:so|very) much| a lot| in advance)?(?= ?[,.!?]|$), many thanks, thanks, much appreciated, cheers,
  (?:hi|hey|hello(?! world))(?: there)?, good (?:morning|afternoon|evening), sorry(?: to bother ${YOU})?, excuse me,
  quick question, real quick, quickly, asap, please, pls, plz, kindly, thx, ok, okay, um, uh, hmm, lol, btw,
  really, actually, basically, honestly, maybe, kinda, wanna, gonna, gotta, im, ive, dont, doesnt, didnt, isnt, cant, wont`);
// 请 and 帮 also start ordinary words, such as 请求 and 帮助.
const CHINESE_COURTESY = anyOf(`
  [你您]好, (?:谢谢|多谢|感谢(?!信)|麻烦|拜托|辛苦)[你您]?[了啦]?, 不好意思, 打扰(?:一下|了)?, [你您]?(?:能不能|可不可以|能否), [你您](?:能|可以),
  (?:能|可以)?(?:帮|给|替)(?:我们|我|忙), (?<![申邀聘宴])请(?![求假柬帖示])[你您问]?, 我们?(?:想要|需要|希望|想|要), 看一?下, 看看, 一[下份篇张],
  [好可][吗么]$, [吗呢吧啊呀啦哈嘛](?!\\p{sc=Han})`);

/** Greetings, thanks, fillers and the frame of a request, in normalised text. They say nothing of its subject. */
export const COURTESY = new RegExp(
  `(?<![\\p{sc=Latin}\\p{N}-])${ENGLISH_COURTESY}(?![\\p{sc=Latin}\\p{N}-])|${CHINESE_COURTESY}`,
  'gu',
);

/** Words that address the listener or ask a question. Once courtesy is gone, they are a sign of talk and not of work. */
export const SECOND_PERSON = /\b(?:you|your|yours|yourself|u|ur|ya)\b|[你您]/;
export const QUESTION_WORDS = /\b(?:what|whats|who|whom|whose|where|when|which|how)\b|什么|谁|哪|多少/;

/** The stop words that only join others, as in "a review of this NDA for me". They are as usual in work as in talk. */
export const JOINING_WORDS: ReadonlySet<string> = new Set(
  `a an the this these those my our me us for to of in on at with from by into over about and or just very some so up out
  off as`.split(/\s+/),
);
