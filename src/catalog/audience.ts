/** Which skills exist for a caller. */
export interface Audience {
  /** Equal for callers who see the same. */
  readonly key: string;
  seesSource(source: string): boolean;
  sees(source: string, name: string): boolean;
}

export const EVERYONE: Audience = { key: 'everyone', seesSource: () => true, sees: () => true };
