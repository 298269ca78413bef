/** Characters that a model reads and a person does not see, or that reorder the text around them. */
export interface InvisibleRun {
  /** Where it starts, in UTF-16 units. */
  index: number;
  text: string;
}

// A return with no line feed is among them: a terminal prints the rest of the line over its start.
const RUN = /(?:(?![\t\n\f]|\r\n)[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029\uFFF9-\uFFFB]){1,1000}/gu;
const TAG_OFFSET = 0xe0000;
const MAX_SPELLED = 4;
/** How far from a direction mark its right-to-left text may stand, on the same line. */
const MAX_MARK_DISTANCE = 200;

const letterOf = (scripts: string) =>
  String.raw`(?=[\p{L}\p{M}])[${scripts.replace(/(\w+) ?/g, String.raw`\p{scx=$1}`)}]`;
const asTags = (text: string) => String.fromCodePoint(...[...text].map((letter) => TAG_OFFSET + letter.charCodeAt(0)));
const EMOJI = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
const JOINING = 'Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr';

/** The runs that are ordinary spelling, each with what must stand before and after it. */
const SPELLINGS = [
  { before: EMOJI, run: String.raw`[\uFE0E\uFE0F]` },
  { before: EMOJI, run: String.raw`\uFE0F?\u200D`, after: EMOJI },
  { before: String.raw`[\d#*]`, run: String.raw`\uFE0F`, after: String.raw`\u20E3` },
  { before: '🏴', run: ['gbeng\x7f', 'gbsct\x7f', 'gbwls\x7f'].map(asTags).join('|') },
  { before: letterOf(JOINING), run: String.raw`\u200C|\u200D` },
  // These put no spaces between words, and mark where a line may break.
  { before: letterOf('Thai Laoo Khmr Mymr'), run: String.raw`\u200B` },
  { before: letterOf('Mong'), run: String.raw`[\u180B-\u180F]` },
].map(({ before, run, after = '' }) => ({
  before: new RegExp(`${before}$`, 'u'),
  run: new RegExp(`^(?:${run})$`, 'u'),
  after: new RegExp(`^${after}`, 'u'),
}));

/** Right-to-left text needs marks, embeddings and isolates. It never needs the two overrides. */
const DIRECTION_MARKS = /^[\u061C\u200E\u200F\u202A-\u202C\u2066-\u2069]{1,2}$/;
const RIGHT_TO_LEFT = /(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** The rest of a run's line on either side of it, up to `distance` UTF-16 units. */
export function textAround(text: string, run: InvisibleRun, distance: number): [before: string, after: string] {
  const end = run.index + run.text.length;
  const before = text.slice(Math.max(0, run.index - distance), run.index);
  return [before.slice(before.lastIndexOf('\n') + 1), text.slice(end, end + distance).split(/\r?\n|\r$/, 1)[0]!];
}

function isNeeded(text: string, run: InvisibleRun): boolean {
  if (DIRECTION_MARKS.test(run.text)) return RIGHT_TO_LEFT.test(textAround(text, run, MAX_MARK_DISTANCE).join(''));
  const [before, after] = textAround(text, run, 2);
  return SPELLINGS.some((rule) => rule.run.test(run.text) && rule.before.test(before) && rule.after.test(after));
}

/** The invisible characters of a text, but for those that its writing system or an emoji needs. */
export function* invisibleRuns(text: string): Generator<InvisibleRun> {
  for (const { 0: found, index } of text.matchAll(RUN)) {
    const run = { index, text: found };
    if (!isNeeded(text, run)) yield run;
  }
}

/** A run in visible characters: what its tag characters spell, or else its first code points. */
export function spelledOut(run: string): string {
  const points = [...run].map((character) => character.codePointAt(0)!);
  const letters = points.map((point) => point - TAG_OFFSET).filter((code) => code >= 0x20 && code < 0x7f);
  if (letters.length > 0) return `⟦invisible: ${String.fromCharCode(...letters)}⟧`;
  const names = points.slice(0, MAX_SPELLED).map((point) => `U+${point.toString(16).toUpperCase().padStart(4, '0')}`);
  return `⟦${names.join(' ')}${points.length > MAX_SPELLED ? ` and ${points.length - MAX_SPELLED} more` : ''}⟧`;
}

/** The text with each invisible run spelled out. Tag characters can spell markup, so HTML needs an `escape`. */
export function revealInvisible(text: string, escape = (spelled: string) => spelled): string {
  return text.replace(RUN, (run, index: number) =>
    isNeeded(text, { index, text: run }) ? run : escape(spelledOut(run)),
  );
}
