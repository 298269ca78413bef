import type { OutgoingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import { gzip, gzipSync } from 'node:zlib';
import type { FastifyReply, FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import type { SkillHandle } from '../catalog/handle.js';
import type { Config } from '../config/schema.js';
import { CatalogError } from '../contract/errors.js';
import { sha256 } from '../skill/digest.js';
import { KIB, MIB } from '../skill/limits.js';
import type { SkillFile } from '../skill/load.js';
import { requestedRange } from './conditions.js';
import { GenerationCache } from './generation-cache.js';
import type { Repeats } from './repeats.js';
import { write, writeEncoded, writeIfCurrent, type Encoded } from './write.js';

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

interface Prepared {
  plain: Encoded;
  gzipped?: Promise<Encoded>;
}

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

async function gzipped({ etag, body, headers }: Encoded): Promise<Encoded> {
  // zlib hands back a slice of a far larger buffer, which the cache would otherwise keep; so would a copy from Node's pool.
  const smaller = Buffer.from(new Uint8Array(await compress(body)).buffer);
  const tag = `${etag.slice(0, -1)}-gzip"`;
  return {
    etag: tag,
    body: smaller,
    headers: { ...headers, etag: tag, 'content-encoding': 'gzip', 'content-length': smaller.length },
  };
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
    'content-security-policy': 'sandbox',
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

function prepare(config: Config, answer: Answer): Prepared {
  const body = typeof answer.body === 'string' ? Buffer.from(answer.body) : answer.body;
  const etag = `"${answer.digest ?? sha256(body)}"`;
  const headers = answerHeaders(config, etag, answer);
  headers['content-length'] = body.length;
  return { plain: { etag, body, headers } };
}

/** Writes successful answers, with their validators and caching headers. */
export class Responder {
  readonly answers = new GenerationCache<Prepared>(
    'answers',
    24 * MIB,
    ({ plain }, key) => plain.body.length * 1.4 + key.length,
  );

  constructor(private readonly repeats: Repeats) {}

  send(request: FastifyRequest, reply: FastifyReply, answer: Answer): void | Promise<void> {
    return this.#sendPrepared(request, reply, prepare(request.generation.settings, answer));
  }

  /** Serialises, hashes and compresses once for each `key`, which must name all that the answer depends on but the generation. */
  sendCached(
    request: FastifyRequest,
    reply: FastifyReply,
    key: string,
    build: () => Answer | Promise<Answer>,
  ): void | Promise<void> {
    const { generation } = request;
    const prepared = this.answers.of(generation).get(key, () => {
      const answer = build();
      return answer instanceof Promise
        ? answer.then((built) => prepare(generation.settings, built))
        : prepare(generation.settings, answer);
    });
    return prepared instanceof Promise
      ? prepared.then((ready) => this.#sendPrepared(request, reply, ready))
      : this.#sendPrepared(request, reply, prepared);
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
    const headers = downloadHeaders(request.generation.settings, etag, skill, isPinned);
    if (writeIfCurrent(request, reply, etag, headers)) return;

    const range = requestedRange(request.headers, file.size, etag);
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
    if (!range && Buffer.isBuffer(body)) this.#sendWhole(request, reply, { etag, body, headers });
    else write(request, reply, range ? 206 : 200, headers, body);
  }

  async sendArchive(
    request: FastifyRequest,
    reply: FastifyReply,
    skill: SkillHandle,
    isPinned: boolean,
  ): Promise<void> {
    const etag = `"${skill.revision}-zip"`;
    const headers = downloadHeaders(request.generation.settings, etag, skill, isPinned);
    if (writeIfCurrent(request, reply, etag, headers)) return;
    headers['content-type'] = 'application/zip';
    headers['content-disposition'] = `attachment; filename="${skill.found.name}.zip"`;
    const body = await skill.archive();
    if (Buffer.isBuffer(body)) headers['content-length'] = body.length;
    write(request, reply, 200, headers, body);
  }

  #sendPrepared(request: FastifyRequest, reply: FastifyReply, prepared: Prepared): void | Promise<void> {
    if (prepared.plain.body.length < COMPRESS_FROM_BYTES || !wantsGzip(request))
      return this.#sendWhole(request, reply, prepared.plain);
    return (prepared.gzipped ??= gzipped(prepared.plain)).then((encoded) => this.#sendWhole(request, reply, encoded));
  }

  #sendWhole(request: FastifyRequest, reply: FastifyReply, encoded: Encoded): void {
    this.repeats.keep(request, encoded);
    writeEncoded(request, reply, encoded);
  }
}
