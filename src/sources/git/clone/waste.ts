import { dirname, join } from 'node:path';
import type { Git } from '../../../git/process.js';
import { URGENT, workInTurn } from '../../../git/queues.js';
import { PARTIAL } from '../remote/fetcher.js';
import { packFiles, removeOld } from './cache-folder.js';
import { isPartial } from './partial.js';
import { removeOldRefs } from './refs.js';

const HOUR_MS = 3_600_000;
const UNUSED_CLONE_MS = 30 * 24 * HOUR_MS;
const CLONE_NAME = /^[0-9a-f]{32}(\.[0-9a-f]+\.tmp)?$/;
const MAX_PACKS = 20;
const GC_SETTINGS = Object.entries({
  'gc.autoPackLimit': String(MAX_PACKS),
  'gc.pruneExpire': '1.day.ago',
  'gc.packRefs': 'false',
  'gc.writeCommitGraph': 'false',
  'repack.writeBitmaps': 'false',
  'pack.threads': '1',
});

const sweptAt = new Map<string, number>();

/** Removes what killed runs left behind, once too old to be another server's work, and clones that no server uses. */
async function sweepCache(clone: string): Promise<void> {
  await removeOld(clone, (name) => (/\.lock$|^gc\.(pid|log)$|^packed-refs\.new$/.test(name) ? HOUR_MS / 6 : undefined));
  await removeOld(join(clone, 'objects', 'pack'), (name) => (/^\.?tmp[_-]|\.keep$/.test(name) ? HOUR_MS : undefined));
  // Every source comes by here, and one look at all the clones serves them all.
  const folder = dirname(clone);
  if (Date.now() - (sweptAt.get(folder) ?? 0) < HOUR_MS) return;
  sweptAt.set(folder, Date.now());
  await removeOld(folder, (name) =>
    !CLONE_NAME.test(name) ? undefined : name.endsWith('.tmp') ? HOUR_MS : UNUSED_CLONE_MS,
  );
}

/** Keeps a clone near the size of its history, and the cache free of what nobody uses. */
export async function removeWaste(git: Git): Promise<void> {
  const { directory, signal } = git;
  await sweepCache(directory);
  await removeOldRefs(directory);
  if ((await packFiles(directory, /^pack-\w+\.pack$/)).length <= MAX_PACKS) return;
  const settings = [...GC_SETTINGS, ...((await isPartial(directory)) ? PARTIAL : [])];
  await workInTurn({ signal, priority: -URGENT }, () => git.run(['gc', '--auto', '--quiet'], { settings }));
}
