import type { OutgoingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import { gzip, gzipSync } from 'node:zlib';
import type { FastifyReply, FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import type { SkillHandle } from '../catalog/handle.js';
import type { Config } from '../config/schema.js';
import { CatalogError } from '../contract/errors.js';
import { ByteCache, countsFor } from '../runtime/byte-cache.js';
import { sha256 } from '../skill/files/digest.js';
import { KIB, MIB } from '../skill/limits.js';
import type { SkillFile } from '../skill/files/load.js';
import { requestedRange } from './conditions.js';
import { HotRequests } from './hot-requests.js';
import { write, writeIfCurrent } from './write.js';

const MAX_CACHED_BYTES = 32 * MIB;
// Styles and pictures that a file holds itself still show. Nothing runs, and nothing is fetched from anywhere.
const FILE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";
const COMPRESS_FROM_BYTES = 2 * KIB;
const COMPRESS_AT_ONCE_BYTES = 32 * KIB;
// A stream in the thread pool holds its memory until it is collected, which is too dear for each small answer.
const compress = (body: Buffer) => (body.length <= COMPRESS_AT_ONCE_BYTES ? gzipSync(body) : promisify(gzip)(body));

export interface Answer {
  type: string;
  body: string | Buffer;
  /** The body's SHA-256, from a maker that has worked it out along the way. */
  digest?: string;
  headers?: Record<string, string>;
}

/** An answer as bytes. Nothing in it depends on the config, so it stays good across a reload. */
interface Prepared extends Answer {
  body: Buffer;
  digest: string;
  gzipped?: Promise<Buffer>;
}

export const NO_STORE = { 'cache-control': 'no-store' };

export const asJson = (value: unknown, headers?: Answer['headers']): Answer => ({
  type: 'application/json; charset=utf-8',
  body: JSON.stringify(value),
  headers,
});
export const asText = (body: string, headers?: Answer['headers']): Answer => ({
  type: 'text/plain; charset=utf-8',
  body,
  headers,
});

export function wantsGzip({ headers, raw }: FastifyRequest): boolean {
  return headers['accept-encoding'] !== undefined && new Negotiator(raw).encoding(['gzip', 'identity']) === 'gzip';
}

async function gzipped(body: Buffer): Promise<Buffer> {
  // zlib hands back a slice of a far larger buffer, which the cache would otherwise keep; so would a copy from Node's pool.
  return Buffer.from(new Uint8Array(await compress(body)).buffer);
}

const varyOnCaller = ({ access, corsOrigins }: Config) => [
  ...(access ? ['Authorization'] : []),
  ...(corsOrigins.length > 0 ? ['Origin'] : []),
];

/** A pinned answer may be kept for five minutes and not for ever, so that denying a revision takes hold. */
export const cacheControl = ({ access }: Config, isPinned = false) =>
  `${access ? 'private, ' : ''}${isPinned ? 'max-age=300' : 'no-cache'}`;

function downloadHeaders(
  config: Config,
  etag: string,
  { revision }: SkillHandle,
  isPinned: boolean,
): OutgoingHttpHeaders {
  const vary = varyOnCaller(config).join(', ');
  return {
    etag,
    'cache-control': cacheControl(config, isPinned),
    'skill-revision': revision,
    'content-security-policy': FILE_POLICY,
    ...(vary && { vary }),
  };
}

/** The headers of a text answer, but for its length. */
export function answerHeaders(
  config: Config,
  etag: string,
  { type, headers }: Omit<Answer, 'body'>,
): OutgoingHttpHeaders {
  const vary = [...(headers?.vary ? [headers.vary] : []), 'Accept-Encoding', ...varyOnCaller(config)].join(', ');
  return { 'cache-control': cacheControl(config), ...headers, etag, vary, 'content-type': type };
}

function prepare({ type, body, digest, headers }: Answer): Prepared {
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  return { type, body: bytes, digest: digest ?? sha256(bytes), headers };
}

/** Writes successful answers, with their validators and caching headers. */
export class Responder {
  /** The response cache. Its keys name content, so no change has to empty it. The factor leaves room for the gzipped copy. */
  readonly cache = new ByteCache<string, Prepared>(
    countsFor('answers'),
    MAX_CACHED_BYTES,
    ({ body }, key) => body.length * 1.4 + key.length,
  );

  readonly hot = new HotRequests();

  send(request: FastifyRequest, reply: FastifyReply, answer: Answer): Promise<void> {
    return this.#sendPrepared(request, reply, prepare(answer));
  }

  /**
   * Serialises, hashes and compresses once for each `key`, which must name all that the body depends on.
   * The cache knows nothing of access, so make the key from what the caller's reader gave.
   */
  async sendCached(
    request: FastifyRequest,
    reply: FastifyReply,
    key: string,
    build: () => Answer | Promise<Answer>,
  ): Promise<void> {
    return this.#sendPrepared(request, reply, await this.cache.get(key, async () => prepare(await build())));
  }

  /** Nothing is written until the file is open, so a failure can still be answered, or the request begun again. */
  async sendFile(
    request: FastifyRequest,
    reply: FastifyReply,
    skill: SkillHandle,
    file: SkillFile,
    isPinned: boolean,
  ): Promise<void> {
    const etag = `"${file.digest}"`;
    const headers = downloadHeaders(request.snapshot.settings, etag, skill, isPinned);
    if (writeIfCurrent(request, reply, etag, headers)) return;

    const range = request.method === 'GET' ? requestedRange(request.headers, file.size, etag) : undefined;
    if (range === 'unsatisfiable') {
      reply.header('content-range', `bytes */${file.size}`);
      throw new CatalogError('range_not_satisfiable', `The range lies outside the file, which has ${file.size} bytes.`);
    }
    headers['accept-ranges'] = 'bytes';
    headers['content-type'] =
      file.mediaType.startsWith('text/') && file.looksLikeText ? `${file.mediaType}; charset=utf-8` : file.mediaType;
    headers['content-length'] = range ? range.end + 1 - range.start : file.size;
    if (range) headers['content-range'] = `bytes ${range.start}-${range.end}/${file.size}`;
    const body = request.method === 'HEAD' ? undefined : await skill.read(file, range);
    if (!range && Buffer.isBuffer(body)) this.hot.keep(request, headers, body);
    write(request, reply, range ? 206 : 200, headers, body);
  }

  async sendArchive(
    request: FastifyRequest,
    reply: FastifyReply,
    skill: SkillHandle,
    isPinned: boolean,
  ): Promise<void> {
    const etag = `"${skill.revision}-zip"`;
    const headers = downloadHeaders(request.snapshot.settings, etag, skill, isPinned);
    if (writeIfCurrent(request, reply, etag, headers)) return;
    headers['content-type'] = 'application/zip';
    headers['content-disposition'] = `attachment; filename="${skill.entry.name}.zip"`;
    const body = await skill.archive();
    if (Buffer.isBuffer(body)) headers['content-length'] = body.length;
    write(request, reply, 200, headers, body);
  }

  async #sendPrepared(request: FastifyRequest, reply: FastifyReply, prepared: Prepared): Promise<void> {
    const isGzipped = prepared.body.length >= COMPRESS_FROM_BYTES && wantsGzip(request);
    const etag = `"${prepared.digest}${isGzipped ? '-gzip' : ''}"`;
    const headers = answerHeaders(request.snapshot.settings, etag, prepared);
    if (writeIfCurrent(request, reply, etag, headers)) return;
    const body = isGzipped ? await (prepared.gzipped ??= gzipped(prepared.body)) : prepared.body;
    if (isGzipped) headers['content-encoding'] = 'gzip';
    headers['content-length'] = body.length;
    this.hot.keep(request, headers, body);
    write(request, reply, 200, headers, body);
  }
}
