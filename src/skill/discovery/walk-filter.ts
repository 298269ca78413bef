import { mayBeNearSkillFile } from './near-skill-file.js';
import type { ScannedFolder } from './scanned-folder.js';
import type { DiscoveryRules } from './rules.js';
import { pathWithin, type TreeEntry } from '../tree.js';

/** What a walk has to look at, so that it costs no more than the source's rules ask for. */
export class WalkFilter {
  /** `only` is the one folder whose skill is wanted, or '' for all. */
  constructor(
    private readonly rules: DiscoveryRules,
    private readonly only = '',
  ) {}

  /** Whether a skill here, or one below, is what the walk is for. */
  wants(folder: string): boolean {
    return pathWithin(this.only, folder) !== undefined || pathWithin(folder, this.only) !== undefined;
  }

  looksAt({ name, kind }: TreeEntry, folder: ScannedFolder): boolean {
    if (!folder.isOfSkill) return kind !== 'file' || this.rules.sharesAny || mayBeNearSkillFile(name);
    return this.rules.nested || this.rules.sharesAny ? kind !== 'file' : kind === 'folder';
  }

  enters(folder: string, parent: ScannedFolder): boolean {
    const { rules } = this;
    if (parent.isOfSkill) return this.wants(folder);
    return (this.wants(folder) && rules.mayChooseBelow(folder)) || rules.mayShareBelow(folder);
  }
}
