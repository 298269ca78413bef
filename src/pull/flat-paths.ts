import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { foldersAbove, isWithin, sharedFilesOf } from '../client/disk/copy.js';
import type { Activation } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import { decodeText } from '../contract/text.js';
import { outsidePathsIn } from '../skill/files/outside-paths.js';
import type { Offer } from './resolver.js';

const MAX_TEXT_BYTES = 2 ** 20;

/**
 * A path that a skill's text or scripts write, which leads to a shared file or another skill in its source, and nowhere
 * in the flat layout. `folder` has the skill's files, and `skills` are all that are pulled.
 */
export async function pathLostInFlatLayout(
  folder: string,
  manifest: Activation,
  skills: ReadonlyMap<string, Offer>,
): Promise<string | undefined> {
  const own = [SKILL_FILE, ...manifest.resources.filter(({ shared }) => !shared).map(({ path }) => path)];
  const ownPaths = new Set(own.flatMap((path) => [path, ...foldersAbove(path)]));
  // An import often leaves out the extension.
  const shared = new Set(
    sharedFilesOf(manifest).flatMap((path) => [path, path.replace(/\.\w+$/, ''), ...foldersAbove(path)]),
  );
  const isInMovedSkill = (target: string) =>
    [...skills].some(
      ([name, { source, path }]) =>
        source === manifest.source &&
        path !== undefined &&
        isWithin(path, target) &&
        posix.relative(manifest.path, path) !== `../${name}`,
    );

  for (const file of own) {
    if ((await stat(join(folder, file))).size > MAX_TEXT_BYTES) continue;
    const text = decodeText(await readFile(join(folder, file))) ?? '';
    const targets = outsidePathsIn(text, file, manifest, (path) => ownPaths.has(path));
    const lost = targets.find((target) => shared.has(target) || isInMovedSkill(target));
    if (lost !== undefined) return posix.relative(manifest.path, lost);
  }
  return undefined;
}
