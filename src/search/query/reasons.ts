import { IN, IN_ENTRY } from '../index/fields.js';
import { scoreOf, type Match } from './matches.js';

const MAX_WORDS = 3;
/** Beside words that `matched` shows, a way is told only if it earned this share of the score. */
const NOTABLE_SHARE = 0.25;

const WAYS = {
  typo: 'Found by correcting the spelling, reading',
  prefix: 'Found by completing a prefix, reading',
  translation: 'Found by translation, reading',
  stem: 'It has a word with the same stem as',
  hints: 'Its tags, triggers, hints or when_to_use mention',
  examples: 'Its example requests mention',
};
// It quotes nothing, because a list never holds a word of the instructions.
const BY_BODY = 'Found in the body of its instructions.';
const BY_CONTEXT = 'Found by the earlier turns, given as context.';
export const BY_NAME = 'The query is its name.';
export const BY_GROUP = 'The query is its plugin, or the first word of its name.';
export const BY_TRIGGER = 'The query is one of its trigger phrases.';

type Way = keyof typeof WAYS | 'body';

function wayOf({ term: { way }, fields }: Match): Way {
  if (way === 'typo' || way === 'prefix' || way === 'translation') return way;
  if (fields & IN_ENTRY) return 'stem';
  return fields & IN.hints ? 'hints' : fields & IN.examples ? 'examples' : 'body';
}

const quote = ({ term: { word, meaning } }: Match) =>
  meaning === undefined ? `"${word}"` : `"${word}" as "${meaning}"`;

/** Quotes the few that earned most. For so few, picking is quicker than sorting. */
function quoteBest(matches: Match[]): string {
  const quotes: string[] = [];
  while (matches.length > 0 && quotes.length < MAX_WORDS) {
    const best = matches.reduce((a, b) => (b.score > a.score ? b : a));
    quotes.push(quote(best));
    matches = matches.filter(({ term }) => term.word !== best.term.word);
  }
  return quotes.join(', ');
}

/** Why a skill was found, where the words in `matched` do not tell. `contextScore` is what the earlier turns added. */
export function reasonFor(matches: Match[], matched: string[], contextScore: number): string | undefined {
  const isShown = ({ term, fields }: Match) =>
    fields & IN_ENTRY && term.meaning === undefined && matched.includes(term.word);
  const groups = new Map<Way, Match[]>();
  for (const match of matches) {
    if (isShown(match)) continue;
    const way = wayOf(match);
    if (!groups.get(way)?.push(match)) groups.set(way, [match]);
  }
  let strongest: Way | undefined;
  let most = contextScore;
  for (const [way, group] of groups) {
    const score = scoreOf(group);
    if (score <= most) continue;
    strongest = way;
    most = score;
  }
  if (matched.length > 0 && most < NOTABLE_SHARE * (scoreOf(matches) + contextScore)) return undefined;
  if (strongest === 'body') return BY_BODY;
  if (strongest) return `${WAYS[strongest]} ${quoteBest(groups.get(strongest)!)}.`;
  return contextScore > 0 ? BY_CONTEXT : undefined;
}
