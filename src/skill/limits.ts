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
  descriptionCodePoints: 1024,
  compatibilityCodePoints: 500,
} as const;

/** For all that one scan of a source looks at. Together they keep a source within a heap of 256 MB. */
export const SOURCE_LIMITS = {
  skills: 50_000,
  /** Whatever else a scan remembers counts here too: links, shared files and its own diagnostics. */
  folders: 200_000,
  entries: 2_000_000,
  frontmatterBytes: 32 * MIB,
  manifestBytes: 32 * MIB,
  /** Bytes alone bound too little, since `{},` takes twenty times its size once it is parsed. */
  values: 1_000_000,
} as const;
