export interface SearchDocument {
  name: string;
  plugin?: string;
  description: string;
  /** Tags, triggers, `when_to_use` and the phrases of a hints file. */
  hints?: readonly string[];
  /** Requests for which the skill's author says that it is meant. */
  examples?: readonly string[];
  body: string;
}

/**
 * A posting's counts share 30 bits, with the body's lowest because most postings have no other.
 * BM25 has levelled off long before a count reaches its ceiling.
 */
export const FIELDS = [
  { field: 'name', shift: 27, ceiling: 0x7 },
  { field: 'description', shift: 10, ceiling: 0x3f },
  { field: 'hints', shift: 22, ceiling: 0x1f },
  { field: 'examples', shift: 16, ceiling: 0x3f },
  { field: 'body', shift: 0, ceiling: 0x3ff },
] as const;

export type Field = (typeof FIELDS)[number]['field'];

/** A set of fields is a number with one bit for each, in the order of `FIELDS`. */
export const IN = { name: 1, description: 2, hints: 4, examples: 8, body: 16 } as const;
/** What a result shows. */
export const IN_ENTRY = IN.name | IN.description;
/** What says what a skill is about. Examples are requests, and so full of everyday words. */
export const IN_SUBJECT = IN_ENTRY | IN.hints;
/** All that was written to have the skill found. */
export const IN_HEAD = IN_SUBJECT | IN.examples;
export const IN_ANY = IN_HEAD | IN.body;
