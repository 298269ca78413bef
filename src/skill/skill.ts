import { hash } from 'node:crypto';
import { byteOrder, SKILL_FILE } from '../contract/names.js';
import type { Diagnostic } from '../contract/api.js';
import type { SkillRef } from '../contract/scope.js';
import { refusal, type Finding } from './finding.js';
import { LIMITS } from './limits.js';
import type { DiscoveryRules } from './discovery/rules.js';
import type { Sharing } from './files/shared-files.js';
import type { ObservedStamps } from './files/observed-stamps.js';
import type { SkillHeader } from './format/skill-file.js';
import { joinPath, pathWithin, type Tree, type TreeEntry, type TreeFile } from './tree.js';
import { isLinkable } from '../contract/withheld.js';

/** What a skill is by where it lies. */
export interface SkillLocation {
  readonly source: string;
  readonly rules: DiscoveryRules;
  /** The skill's folder relative to its source; '.' for the source itself. */
  readonly path: string;
  readonly folderName: string;
  readonly plugin?: string;
  /** The folder of its `plugin`, relative to its source; '.' for the source itself. */
  readonly pluginPath?: string;
  /** A manifest that could decide its plugin is broken, so `plugin` is at best a guess. */
  readonly isPluginUnknown?: true;
  /** It lies inside another skill. */
  readonly isNested: boolean;
  /** Its `path` is that of a link, and it lies elsewhere in the source. */
  readonly isLinked: boolean;
}

/** One version of one skill, as discovery saw it. A change to its folder, plugin or shared files gives a new object. */
export interface SkillVersion extends SkillLocation, SkillRef {
  /** Versions with equal keys have equal files, fields and diagnostics. It means nothing to another process. */
  readonly key: string;
  /** Its folder's id in git. */
  readonly treeId: string | undefined;
  /** The name that it claims. A refused skill goes by its folder's, unless lenient names give it another. */
  readonly name: string;
  readonly header: SkillHeader | undefined;
  /** Its agents/openai.yaml keeps it from models. */
  readonly isExplicitOnly: boolean;
  readonly diagnostics: readonly Diagnostic[];
  /** Its own folder. */
  readonly openTree: () => Tree;
  /** Unset for a skill that gets no shared file. */
  readonly sharing: Sharing | undefined;
  /** Every folder in it that has a SKILL.md, served as a skill or not, by its path in this one. Sorted. */
  readonly innerSkills: readonly string[];
  /** How much YAML was parsed for it. */
  readonly frontmatterBytes: number;
  /** The stamp of SKILL.md, if it is a file. */
  readonly stamp: string | undefined;
  /** The stamp of agents/openai.yaml, or why it has none. */
  readonly policyStamp: string;
  /** Set on the variant that old pins and denials name, in which LFS pointers and download marks count as files. */
  readonly keepsPlaceholders?: true;
  /** Copies of this object share it. */
  readonly observed: ObservedStamps;
}

export type ServedVersion = SkillVersion & { readonly header: SkillHeader };

export function isServed(skill: SkillVersion): skill is ServedVersion {
  return skill.header !== undefined;
}

let lastFolderKey = 0;

/** The key of a new version. A folder on disk has no id for its content, so there each key is new. */
export function versionKeyOf(version: Omit<SkillVersion, 'key'>): string {
  const { treeId, rules, path, plugin, pluginPath, isPluginUnknown, isNested, isLinked } = version;
  if (treeId === undefined) return `v${++lastFolderKey}`;
  const place = [rules.id, path, plugin, pluginPath, isPluginUnknown, isNested, isLinked];
  return hash('sha256', JSON.stringify([treeId, place, version.sharing?.stamp, version.diagnostics]), 'base64url');
}

export function isSkillFileName(name: string): boolean {
  return name.length === SKILL_FILE.length && name.toLowerCase() === 'skill.md';
}

/** The entry that makes a folder a skill. */
export function skillFileEntry(entries: readonly TreeEntry[]): TreeEntry | undefined {
  return (
    entries.find(({ name, isIgnored }) => name === SKILL_FILE && !isIgnored) ??
    entries
      .filter(({ name, kind, isIgnored }) => kind !== 'folder' && !isIgnored && isSkillFileName(name))
      .sort((a, b) => byteOrder(b.name, a.name))[0]
  );
}

/** The file behind a folder's SKILL.md, or why there is none. */
export async function openSkillFile(tree: Tree, folder: string, entry: TreeEntry): Promise<TreeFile | Finding> {
  const path = joinPath(folder, entry.name);
  const target = entry.kind === 'link' ? await tree.resolve(path) : { kind: entry.kind, path };
  if (target.kind === 'dangling')
    return refusal('link-dangling', 'SKILL.md is a link to nothing. Replace it with the file itself.');
  if (target.kind === 'outside' || !isLinkable(pathWithin(folder, target.path) ?? '..')) {
    return refusal(
      'link-escapes',
      'SKILL.md is a link that leaves its folder or leads to a withheld file. Replace it with the file itself.',
    );
  }
  if (target.kind !== 'file') return refusal('unreadable', 'SKILL.md is not a regular file. Replace it with one.');
  const file = await tree.file(target.path);
  if (file.withheld) return refusal('lfs-pointer', `SKILL.md ${file.withheld}.`);
  if (file.size <= LIMITS.skillFileBytes) return file;
  return refusal(
    'limit-exceeded',
    `SKILL.md has ${file.size} bytes, over the limit of 1 MiB. Move detail to files under references/.`,
  );
}
