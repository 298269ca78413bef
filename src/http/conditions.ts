import type { IncomingHttpHeaders } from 'node:http';
import type { ByteRange } from '../skill/tree.js';

const SINGLE_RANGE = /^bytes=[ \t]*(\d*)-(\d*)$/i;

/** `If-None-Match` compares weakly, so a tag that a proxy marked `W/` still counts. */
export function isNotModified({ 'if-none-match': tags }: IncomingHttpHeaders, etag: string): boolean {
  return tags !== undefined && (tags === '*' || tags.split(',').some((tag) => tag.trim().replace(/^W\//, '') === etag));
}

/** `If-Match` compares strongly. */
export function failsIfMatch({ 'if-match': tags }: IncomingHttpHeaders, etag: string): boolean {
  return tags !== undefined && tags !== '*' && !tags.split(',').some((tag) => tag.trim() === etag);
}

/** Undefined means the whole file, which is the answer to a malformed range, to several, and to a stale `If-Range`. */
export function requestedRange(
  headers: IncomingHttpHeaders,
  size: number,
  etag: string,
): ByteRange | 'unsatisfiable' | undefined {
  if (headers.range === undefined || (headers['if-range'] ?? etag) !== etag) return undefined;
  const [, first, last] = SINGLE_RANGE.exec(headers.range) ?? [];
  if (!first && !last) return undefined;
  if (!first) {
    if (Number(last) === 0) return 'unsatisfiable';
    return size === 0 ? undefined : { start: Math.max(0, size - Number(last)), end: size - 1 };
  }
  const [start, end] = [Number(first), last ? Number(last) : Infinity];
  if (end < start) return undefined;
  return start >= size ? 'unsatisfiable' : { start, end: Math.min(end, size - 1) };
}
