import type { Scope } from './scope.js';

/** The budget of the documented recipe. It holds the names of about 3,000 skills. */
export const RECOMMENDED_BUDGET = 16_000;

/** From the richest to the poorest. */
export type MenuForm = 'descriptions' | 'shortened' | 'names' | 'groups';

export interface MenuLimits {
  /** In estimated tokens. */
  budget?: number;
  /** In UTF-16 units, for hosts that cut a text by its length. */
  maxCharacters?: number;
}

export type MenuRequest = Scope & MenuLimits;

/** Every skill that a model may use, in the richest form that fits. */
export interface Menu {
  /** An `<available_skills>` block, or `''` if there are no skills. */
  block: string;
  form: MenuForm;
  total: number;
  /** How many of `total` the block shows by name. */
  named: number;
  /** An estimate for `block`. */
  tokens: number;
}

/** The words under which a menu may fold a skill, and by which a search then finds it. */
export function groupWordsOf({ name, plugin }: { name: string; plugin?: string }): string[] {
  const firstWord = name.split('-', 1)[0]!;
  return plugin === undefined || plugin === firstWord ? [firstWord] : [plugin, firstWord];
}
