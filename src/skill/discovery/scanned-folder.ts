import type { Diagnostic } from '../../contract/api.js';
import type { SkillVersion } from '../skill.js';
import type { Plugins } from '../plugins/plugins.js';
import type { Symlink, SharedFile } from '../files/shared-files.js';

/** What a scan remembers of a folder, so that the next one can skip it. */
export class ScannedFolder {
  /** Its SKILL.md as spelled, whether or not that is served. */
  skillFileName: string | undefined;
  skill: SkillVersion | undefined;
  /** What the manifests here and above say. */
  plugins: Plugins | undefined;
  children: Map<string, ScannedFolder> | undefined;
  findings: Diagnostic[] | undefined;
  /** These two are gathered only in a source that shares files. */
  sharedFiles: Map<string, SharedFile> | undefined;
  links: (Symlink & { real: string })[] | undefined;
  /** What a link leads to can change with no change to the folders above the link. */
  holdsLinks = false;
  /** It looks like a skill that is misnamed or switched off, so no file in or below it is shared. */
  isNearSkill = false;
  entryCount = 0;

  constructor(
    /** Relative to the source, under the names of any links that lead here. */
    readonly shown: string,
    /** In the tree. */
    readonly real: string,
    readonly id: string | undefined,
    readonly isInSkill: boolean,
  ) {}

  /** Whether its files are those of a skill. */
  get isOfSkill(): boolean {
    return this.isInSkill || this.skillFileName !== undefined;
  }

  /** This folder and all below it, each before those in it. One that `isWanted` rejects is passed over with all in it. */
  *all(isWanted: (folder: ScannedFolder) => boolean = () => true): Generator<ScannedFolder> {
    const folders: ScannedFolder[] = [this];
    for (const folder of folders) {
      if (!isWanted(folder)) continue;
      yield folder;
      for (const child of folder.children?.values() ?? []) folders.push(child);
    }
  }

  holdsSkill(): boolean {
    for (const { skill } of this.all()) if (skill) return true;
    return false;
  }
}
