export const KIB = 1024;
export const MIB = 1024 * KIB;

/** A source is past a limit, and nothing of this state of it is served. The message gives the cause and the cure. */
export class SourceLimitError extends Error {}

export const LIMITS = {
  frontmatterBytes: 64 * KIB,
  yamlDepth: 64,
  skillFileBytes: MIB,
  manifestBytes: MIB,
  filesInSkill: 10_000,
  /** Links can multiply folders without adding a file. */
  foldersInSkill: 50_000,
  bytesInSkill: 1024 * MIB,
  skillDepth: 16,
  fileDepth: 32,
  foldersInSource: 500_000,
  descriptionCodePoints: 1024,
  compatibilityCodePoints: 500,
} as const;
