import { open, readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { CatalogError } from '../../contract/errors.js';
import { sha256 } from '../../skill/files/digest.js';
import { KIB, MIB } from '../../skill/limits.js';
import { bytesOfSkills } from './contents.js';
import type { GitLimits } from './limits.js';
import type { Negotiated } from './negotiation.js';
import type { ObjectStore } from './object-store.js';
import { uploadPack, type Output } from './upload-pack.js';
import type { UploadRequest } from './wire.js';
import { removeFolder, type WorkFolder } from './work-folder.js';

const SMALL_ANSWER_BYTES = 256 * KIB;

export interface Upload {
  /** A stream has to be read to its end or destroyed, since it holds a file. */
  body: Buffer | Readable;
  bytes: number;
  hasPack: boolean;
}

/** An answer on disk. It goes when the last request that shares it ends. */
interface PendingUpload {
  folder: string;
  output?: Promise<Output>;
  reservedBytes: number;
  requests: number;
}

const busy = (shortage: string) =>
  new CatalogError('unavailable', `The server is at its limit of ${shortage} for git. Try again.`);

/** Answers fetches within the limits on processes and disk. Equal requests for equal commits share one answer. */
export class Uploads {
  /** A shallow client asks for a pack even when it is up to date, and such a poll must start no process. */
  readonly #small = new LRUCache<string, Upload>({ maxSize: 8 * MIB, sizeCalculation: ({ bytes }) => bytes + KIB });
  readonly #jobs = new Map<string, PendingUpload>();
  readonly #processes: PQueue;

  constructor(
    private readonly workFolder: WorkFolder,
    private readonly environment: NodeJS.ProcessEnv,
    private readonly limits: GitLimits,
  ) {
    this.#processes = new PQueue({ concurrency: limits.processes });
  }

  async answer(request: UploadRequest, commits: Negotiated, store: ObjectStore): Promise<Upload> {
    const key = [request.version, sha256(request.body), commits.sent.id, commits.base?.id].join(' ');
    const known = this.#small.get(key);
    if (known) return known;

    const job = this.#jobs.get(key) ?? { folder: this.workFolder.newPath(), reservedBytes: 0, requests: 0 };
    this.#jobs.set(key, job);
    job.requests++;
    const release = () => {
      if (--job.requests === 0 && this.#jobs.delete(key)) void removeFolder(job.folder);
    };
    try {
      const { path, bytes, hasPack, failure } = await (job.output ??= this.#run(job, request, commits, store));
      if (bytes > SMALL_ANSWER_BYTES)
        return { body: (await open(path)).createReadStream().once('close', release), bytes, hasPack };
      const upload = { body: await readFile(path), bytes, hasPack };
      if (!failure) this.#small.set(key, upload);
      release();
      return upload;
    } catch (error) {
      release();
      throw error;
    }
  }

  async #run(job: PendingUpload, request: UploadRequest, commits: Negotiated, store: ObjectStore): Promise<Output> {
    if (this.#processes.size >= this.limits.waiting) throw busy('processes');
    return this.#processes.add(async () => {
      // For the copy of the commits, and for the answer.
      const needed = 2 * bytesOfSkills(commits.sent.skills) + bytesOfSkills(commits.base?.skills ?? []);
      const reserved = [...this.#jobs.values()].reduce((sum, { reservedBytes }) => sum + reservedBytes, 0);
      if (reserved + needed > this.limits.answerBytes) throw busy('disk space');
      job.reservedBytes = needed;
      const output = await uploadPack(request, commits, store, { folder: job.folder, environment: this.environment });
      job.reservedBytes = output.bytes;
      return output;
    });
  }
}
