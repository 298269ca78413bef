/** In the order in which a reviewer should meet them. */
export const KINDS = [
  'refused',
  'hidden-text',
  'clash',
  'broken-link',
  'routing',
  'tool',
  'script',
  'host',
  'added',
  'removed',
  'changed',
] as const;

export type Kind = (typeof KINDS)[number];

export const FAILING_BY_DEFAULT: readonly Kind[] = ['refused', 'broken-link', 'clash', 'hidden-text'];

export interface ReviewFinding {
  kind: Kind;
  skill: string;
  /** Plain text, which may quote the skill. */
  message: string;
  /** As the skill lists it. */
  file?: string;
  line?: number;
  /** For the kind `host`. */
  host?: string;
  /** Where that file, or the skill, lies in the reviewed source. Unset for what is gone or in another source. */
  path?: string;
}
