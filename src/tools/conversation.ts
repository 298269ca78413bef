import type { Activation } from '../contract/api.js';
import type { SkillReader } from '../contract/reader.js';
import type { Scope } from '../contract/scope.js';
import type { Pins } from './pins.js';

/** What a tool call works with. */
export interface Conversation {
  /** Already narrowed to `scope`. */
  reader: SkillReader;
  /** The menu of every skill in `scope`, within a budget of tokens. A program's own stand-in for a client may have none. */
  menu?: (options: { source?: string; budget: number }) => Promise<string>;
  scope: Scope;
  /** What the service's relative URLs start from. An open catalog has none. */
  baseUrl: string | undefined;
  pins: Pins;
  /** Whether activating a pinned skill gives the pinned revision again, and not the current one. */
  keepsPins: boolean;
  /** The latest activations by name, which spare a read from asking for its skill's list of files. */
  activations: Map<string, Activation>;
  onActivate?: (activation: Activation) => unknown;
  signal?: AbortSignal;
}

/** A model has nothing to resolve a relative URL against, so it gets a whole one or none. */
export function addressFor({ baseUrl }: Conversation, url: string): string | undefined {
  if (!url.startsWith('/')) return url;
  return baseUrl ? baseUrl + url : undefined;
}
