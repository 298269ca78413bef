import type { SkillVersion } from '../skill.js';
import { SOURCE_LIMITS, SourceLimitError } from '../limits.js';
import type { Manifest } from '../plugins/manifest-files.js';
import type { ScannedFolder } from './scanned-folder.js';

type Measure = keyof typeof SOURCE_LIMITS;

const NAMES: Record<Measure, string> = {
  skills: 'skills',
  folders: 'folders, links and shared files',
  entries: 'files',
  frontmatterBytes: 'bytes of frontmatter',
  manifestBytes: 'bytes of plugin manifests',
  values: 'values in frontmatter and manifests',
};

/** A declaration takes the memory of about this many values. */
const DECLARATION_VALUES = 4;

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, inner) => sum + countValues(inner), 1);
}

/** What one scan has met so far. Each method throws `SourceLimitError` once the source is past a limit. */
export class SourceUsage {
  readonly #used: Partial<Record<Measure, number>> = {};

  add(measure: Measure, amount: number): void {
    const used = (this.#used[measure] = (this.#used[measure] ?? 0) + amount);
    if (used <= SOURCE_LIMITS[measure]) return;
    const limit = `${SOURCE_LIMITS[measure].toLocaleString('en')} ${NAMES[measure]}`;
    throw new SourceLimitError(
      `The source is over the limit of ${limit}. Remove the excess, or narrow the source with its path, include or exclude setting.`,
    );
  }

  addSkill({ header, frontmatterBytes }: SkillVersion): void {
    this.add('frontmatterBytes', frontmatterBytes);
    this.add('values', countValues(header?.frontmatter));
  }

  addDeclarations({ declarations }: Manifest): void {
    for (const { skills } of declarations) this.add('values', DECLARATION_VALUES + skills.size);
  }

  /** Counts a folder that is taken over from the last scan, as a visit would have. */
  addUnchanged({
    entryCount,
    skillFileName,
    skill,
    plugins,
    shown,
    links,
    sharedFiles,
    findings,
  }: ScannedFolder): void {
    this.add('folders', 1 + (links?.length ?? 0) + (sharedFiles?.size ?? 0) + (findings?.length ?? 0));
    this.add('entries', entryCount);
    if (skillFileName !== undefined) this.add('skills', 1);
    if (skill) this.addSkill(skill);
    for (const manifest of plugins?.folder === shown ? plugins.manifests : []) {
      this.add('manifestBytes', manifest.size);
      this.addDeclarations(manifest);
    }
  }
}
