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
