import { isGitsVerdict } from '../../../git/errors.js';
import type { Git } from '../../../git/process.js';
import { packFiles } from './cache-folder.js';
import { isPartial } from './partial.js';

/**
 * Whether git finds a pack changed or an object missing. It does not ask
 * `git fsck`, which also objects to oddities in a remote's own history, and those would come back with every clone.
 */
export async function isDamaged(git: Git): Promise<boolean> {
  try {
    const packs = await packFiles(git.directory, /^pack-\w+\.idx$/);
    if (packs.length > 0) await git.run(['verify-pack', ...packs]);
    // The blobs that a partial clone lacks are simply fetched again.
    const filter = (await isPartial(git.directory)) ? ['--filter=blob:none'] : [];
    await git.run(['rev-list', '--objects', '--all', '--quiet', ...filter]);
    return false;
  } catch (error) {
    if (isGitsVerdict(error)) return true;
    throw error;
  }
}
