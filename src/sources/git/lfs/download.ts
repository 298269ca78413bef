import { mkdir, rm, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../contract/errors.js';
import { isGitsVerdict } from '../../../git/errors.js';
import type { Git } from '../../../git/process.js';
import { ensureLayout, LFS_FOLDER, scratchPath } from '../clone/cache-folder.js';
import { SignInError, type Fetcher } from '../remote/fetcher.js';
import type { ConfigPair } from '../remote/user-config.js';
import { pointerText, type Pointer } from './pointer.js';

const BRANCH = 'refs/heads/wanted';
const NO_PROGRAM = /'lfs' is not a git command/;
const HOST_HAS_NO_LFS = /batch response: (Repository or object not found|Not Implemented)/i;
const LACKS_OBJECT = /\[(404|410)\]|missing object|object not found/i;

const NOT_ON_HOST = 'is stored with Git LFS, and the host lacks its content. Push that with "git lfs push --all"';
const NOT_INSTALLED = 'is stored with Git LFS, and the server lacks the git-lfs program. Install it';

/** A script for `git fast-import` that makes a commit of nothing but these pointers. */
function commitOf(pointers: readonly Pointer[]): string {
  const files = pointers.map((pointer, index) => {
    const text = pointerText(pointer);
    return `M 644 inline ${index >> 8}/${index}\ndata ${text.length}\n${text}\n`;
  });
  return `commit ${BRANCH}\ncommitter skill-catalog <> 0 +0000\ndata 0\n${files.join('')}`;
}

async function runLfsFetch(git: Git, fetcher: Fetcher, onText: (text: string) => void): Promise<void> {
  const address = await fetcher.address(git);
  const settings: ConfigPair[] = Object.entries({
    'lfs.forceProgress': 'true',
    'lfs.transfer.maxRetries': '1',
  });
  const run = (tokenScope: string) =>
    fetcher.run(git, ['lfs', 'fetch', 'origin', BRANCH], { settings, tokenScope, onText });
  // Over ssh, the host hands out a credential of its own.
  if (!/^https?:/i.test(address)) return run(address);

  const endpoint = `${address.replace(/(\.git)?\/*$/, '')}.git/info/lfs`;
  settings.push(['lfs.url', endpoint]);
  // The host's answer says where each object lies, which may be anywhere, and mostly brings a credential for it.
  // Hosts refuse a request that has ours as well, so it goes to the rest of this host only if that asks for one.
  await run(`${endpoint}/objects/batch`).catch(async (error: unknown) => {
    if (!(error instanceof SignInError)) throw error;
    // Git-lfs has noted the refusal in the config, and would now want a password for wherever it is redirected.
    await ensureLayout(git.directory);
    await run(`${new URL(address).origin}/`);
  });
}

/**
 * Has git-lfs download objects into `storage`. It works in a repository that holds only their pointers, so it sees
 * no `.lfsconfig`, and nothing that is not served. Gives why those that did not arrive cannot be had, and throws if
 * one of them may only have failed for now.
 */
export async function download(
  clone: Git,
  fetcher: Fetcher,
  storage: string,
  pointers: readonly Pointer[],
  isHere: (pointer: Pointer) => boolean,
): Promise<string> {
  const git = clone.at(scratchPath(clone.directory));
  let output = '';
  try {
    await ensureLayout(git.directory);
    await mkdir(storage, { recursive: true });
    // With the setting lfs.storage, git-lfs would look there for the objects of a remote on this host, too.
    await symlink(resolve(storage), join(git.directory, LFS_FOLDER), 'junction');
    await git.run(['fast-import', '--quiet'], { input: commitOf(pointers) });
    await runLfsFetch(git, fetcher, (text) => (output += text));
  } catch (error) {
    if (NO_PROGRAM.test(messageOf(error))) return NOT_INSTALLED;
    const lines = output.split('\n').filter((line) => LACKS_OBJECT.test(line));
    const lacking = new Set(lines.flatMap((line) => line.match(/[0-9a-f]{64}/g) ?? []));
    const isFinal =
      HOST_HAS_NO_LFS.test(output) || pointers.every((pointer) => lacking.has(pointer.oid) || isHere(pointer));
    if (!isGitsVerdict(error) || !isFinal) {
      // The address of a download may be signed, or hold a password.
      (error as Error).message = messageOf(error).replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s?]*)\S*/g, '$1$2');
      throw error;
    }
  } finally {
    await rm(git.directory, { recursive: true, force: true, maxRetries: 3 });
  }
  return NOT_ON_HOST;
}
