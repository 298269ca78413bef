import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CatalogError } from '../../contract/errors.js';
import { GitFailure } from '../../git/errors.js';
import { Git } from '../../git/process.js';
import { MIB } from '../../skill/limits.js';
import type { Negotiated } from './negotiation.js';
import type { ObjectStore } from './object-store.js';
import { runGit } from './run-git.js';
import { emptyFetch, type UploadRequest } from './wire.js';
import { removeFolder } from './work-folder.js';

const PACK_START = 'PACK\0\0\0';

const SETTINGS = {
  'uploadpack.keepAlive': '0',
  // Our commits have no parents, and only with this flag does git leave out what a client has from an unrelated one.
  'uploadpack.packObjectsHook': 'run() { "$@" --shallow; }; run',
  'pack.window': '0',
  'pack.threads': '1',
};

export interface Output {
  path: string;
  bytes: number;
  hasPack: boolean;
  /** Set if git ended with an error, which may then be part of the output. */
  failure?: GitFailure;
}

async function run(
  request: UploadRequest,
  repository: Git,
  environment: NodeJS.ProcessEnv,
  path: string,
): Promise<Output> {
  const { directory, signal } = repository;
  const git = new Git(directory, { ...environment, GIT_PROTOCOL: `version=${request.version}` }, signal);
  const file = createWriteStream(path, { highWaterMark: MIB }).on('error', () => undefined);
  let [latest, hasPack] = ['', false];
  const failure = await runGit(git, ['upload-pack', '--strict', '--stateless-rpc', directory], SETTINGS, (child) => {
    child.stdin.end(request.body);
    child.stdout.on('data', (piece: Buffer) => {
      hasPack ||= (latest = latest.slice(-PACK_START.length) + piece.toString('latin1')).includes(PACK_START);
    });
    return pipeline(child.stdout, file).then(() => undefined);
  }).catch((error: unknown) => {
    file.destroy();
    if (error instanceof GitFailure && error.kind === 'refused' && !hasPack) return error;
    throw error;
  });
  return { path, bytes: file.bytesWritten, hasPack, failure };
}

/**
 * Lets git answer one request, from a repository in `folder` that holds only the negotiated commits.
 * The answer goes to a file, so that the process ends at its own speed and not at the client's.
 */
export async function uploadPack(
  request: UploadRequest,
  { sent, base }: Negotiated,
  store: ObjectStore,
  { folder, environment }: { folder: string; environment: NodeJS.ProcessEnv },
): Promise<Output> {
  const repository = store.git.at(join(folder, 'repository'));
  try {
    await store.copyTo(repository, base ? [sent.id, base.id] : [sent.id]);
    const output = await run(request, repository, environment, join(folder, 'answer'));
    if (!output.failure) return output;
    // Git ends alike for a bad request and for a fault of its own. A request that is known to be good tells which.
    const { failure } = await run(emptyFetch(sent.id), repository, environment, join(folder, 'probe'));
    if (failure) throw output.failure;
    if (output.bytes > 0) return output;
    throw new CatalogError('invalid_request', 'body: must be a request that git upload-pack accepts');
  } finally {
    await removeFolder(repository.directory);
  }
}
