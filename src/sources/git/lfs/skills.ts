import { hash } from 'node:crypto';
import { isGitsVerdict } from '../../../git/errors.js';
import type { Git } from '../../../git/process.js';
import { visitPaced } from '../../../runtime/pace.js';
import { ObservedStamps } from '../../../skill/files/observed-stamps.js';
import { SharedFiles } from '../../../skill/files/shared-files.js';
import { isRefusal } from '../../../skill/finding.js';
import { isServed, type SkillVersion } from '../../../skill/skill.js';
import { LIMITS } from '../../../skill/limits.js';
import { listFiles } from '../../../skill/files/list-files.js';
import { ChangedError, type ListedFile, type Tree, type TreeFile } from '../../../skill/tree.js';
import type { Objects } from '../objects.js';
import { LfsFile } from './lfs-file.js';
import { pointerKeyOf, mayBePointer, parsePointer, type Pointer } from './pointer.js';

/** Past this many skills, it is quicker to ask git first whether there is any pointer at all. */
const MAX_LISTED_UNASKED = 20;
const LISTED_AT_ONCE = 16;

type Repository = { git: Git; objects: Objects };

export const isServable = ({ size, hasExtensions }: Pointer): boolean => size <= LIMITS.bytesInSkill && !hasExtensions;

const lfsFilesOf = (files: readonly ListedFile[]) =>
  files.map(({ content }) => content).filter((content) => content instanceof LfsFile);

async function holdsPointer({ git, objects }: Repository, tree: string): Promise<boolean> {
  // A pointer with no extension is well under this size.
  const input = await git.run(['rev-list', '--objects', '--no-object-names', '--filter=blob:limit=200', tree, '--']);
  const listing = await git.run(['cat-file', '--batch-check', '--buffer'], { input });
  const small = [...listing.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => mayBePointer(Number(size)));
  let isFound = false;
  await visitPaced(small, 128, async ([, id]) => {
    if (!isFound && parsePointer(await objects.read(id!))) isFound = true;
  });
  return isFound;
}

/**
 * The pointers among these skills' own files, which all lie in `tree`. What no skill serves is never downloaded.
 * What the clone has lost is passed over, and noted as a loss.
 */
export async function pointersIn(skills: readonly SkillVersion[], clone: Repository, tree: string): Promise<Pointer[]> {
  const pointers = new Map<string, Pointer>();
  const unlessLost = (error: unknown) => {
    if (!(error instanceof ChangedError) && !isGitsVerdict(error)) throw error;
    clone.objects.lost();
  };
  if (skills.length > MAX_LISTED_UNASKED && (await holdsPointer(clone, tree).catch(unlessLost)) === false) return [];
  await visitPaced(skills.filter(isServed), LISTED_AT_ONCE, async (skill) => {
    const listing = await listFiles(skill).catch(unlessLost);
    if (listing && !listing.findings.some(isRefusal))
      for (const { pointer } of lfsFilesOf(listing.files)) pointers.set(pointerKeyOf(pointer), pointer);
  });
  return [...pointers.values()];
}

/** The same version, with each LFS file replaced. */
function variantOf(skill: SkillVersion, name: string, replace: (file: LfsFile) => TreeFile): SkillVersion {
  // Without its SKILL.md it would be no skill.
  const swap = (file: TreeFile) => (file instanceof LfsFile && file.stamp !== skill.stamp ? replace(file) : file);
  const swapIn = ({ found, links, common }: SharedFiles): SharedFiles =>
    new SharedFiles(
      found.map((file) => ({ ...file, content: swap(file.content) })),
      links,
      common && swapIn(common),
    );
  const openTree = (): Tree => {
    const tree = skill.openTree();
    return {
      parallelism: tree.parallelism,
      list: (folder) => tree.list(folder),
      resolve: (link) => tree.resolve(link),
      detach: (folder) => tree.detach(folder),
      file: async (path) => swap(await tree.file(path)),
    };
  };
  const sets = skill.sharing?.sets.map(swapIn) ?? [];
  const sharing = skill.sharing && { ...skill.sharing, sets, stamp: `${skill.sharing.stamp}+${name}` };
  return {
    ...skill,
    key: `${skill.key}+${name}`,
    openTree,
    sharing,
    observed: new ObservedStamps(),
  };
}

/**
 * A version as other servers may have given it, each with a revision of its own: with its pointers, and with all,
 * some or none of its LFS files. Pins and denials may name any of them. Empty if it has no LFS file.
 */
export async function lfsVariants(skill: SkillVersion): Promise<SkillVersion[]> {
  if (!isServed(skill)) return [];
  const shared = skill.sharing?.sets.flatMap(({ files }) => files) ?? [];
  const files = lfsFilesOf([...(await listFiles(skill)).files, ...shared]);
  if (files.length === 0) return [];
  const here = new Set(files.filter(({ isDownloaded }) => isDownloaded).map(({ pointer }) => pointer.oid));
  const serving = (oids: Set<string>) =>
    variantOf(skill, `lfs:${hash('sha256', [...oids].join())}`, (file) => file.served(oids.has(file.pointer.oid)));
  const all = new Set(files.map(({ pointer }) => pointer.oid));
  const subsets = [all, ...(here.size > 0 && here.size < all.size ? [here] : []), new Set<string>()];
  return [{ ...variantOf(skill, 'pointers', ({ blob }) => blob), keepsPlaceholders: true }, ...subsets.map(serving)];
}
