import { LIMITS } from '../../../skill/limits.js';
import { Parser } from '../../../skill/discovery/parser.js';
import { throughFrontmatter } from '../../../skill/format/skill-file.js';
import { baseName } from '../../../skill/tree.js';
import type { Objects } from '../objects.js';
import type { SkillFolder } from './change-log.js';
import type { Finder } from './old-versions.js';

/** Adds to a folder's `names` those that its SKILL.md has given, which lenient names let differ from the folder's. */
export async function namesIn(folder: SkillFolder, finder: Finder, objects: Objects): Promise<void> {
  const rules = { folderName: baseName(folder.path) || finder.baseName, lenientNames: true };
  for (const blob of [...folder.unreadSkillFiles]) {
    // A submodule of this name has no object here.
    const size = (await objects.find(blob))?.size ?? Infinity;
    const frontmatter = size <= LIMITS.skillFileBytes && throughFrontmatter(await objects.read(blob));
    const name = frontmatter && (await new Parser().parse('header', frontmatter, rules)).header?.name;
    if (name && !folder.names.includes(name)) folder.names.push(name);
    folder.unreadSkillFiles = folder.unreadSkillFiles.filter((each) => each !== blob);
  }
}
