import { FAILSAFE_SCHEMA, load, YAMLException } from 'js-yaml';
import { clipped } from '../../contract/text.js';

/** Phrases by a skill's own name, or by `plugin:name`. */
export type Hints = Map<string, string[]>;

const MAX_PHRASES = 100;
const MAX_PHRASE_LENGTH = 1000;
/** With aliases a small file could stand for far more text than it holds. */
const MAX_CHARACTERS = 8_000_000;

const isPhrase = (value: unknown): value is string => typeof value === 'string' && value.length <= MAX_PHRASE_LENGTH;

/** The hints that a file holds, or a sentence that says what is wrong with it. */
export function parseHints(text: string): Hints | string {
  let written: unknown;
  try {
    // Every scalar is read as text, since 404 and "no" are phrases too.
    written = load(text, { schema: FAILSAFE_SCHEMA }) ?? {};
  } catch (error) {
    const mark = error instanceof YAMLException && (error.mark as YAMLException['mark'] | undefined);
    return mark ? `line ${mark.line + 1} is not valid YAML: ${error.reason}` : 'it is not one YAML document';
  }
  if (typeof written !== 'object' || Array.isArray(written))
    return 'it must map each skill to a list of phrases, as in "xlsx: [pivot table, vlookup]"';

  const hints: Hints = new Map();
  let characters = 0;
  for (const [name, value] of Object.entries(written as Record<string, unknown>)) {
    const phrases = [value ?? []].flat();
    if (phrases.length > MAX_PHRASES || !phrases.every(isPhrase))
      return (
        `${JSON.stringify(clipped(name, 130))} must have a list of up to ${MAX_PHRASES} phrases of up to ` +
        `${MAX_PHRASE_LENGTH} characters. Put a phrase that holds ": " in quotes`
      );
    characters += phrases.join(' ').length;
    if (characters > MAX_CHARACTERS) return 'its aliases stand for too much text';
    hints.set(name, phrases);
  }
  return hints;
}
