import type { z } from 'zod';
import { problemSchema } from '../contract/api.js';
import type { ErrorCode } from '../contract/error-codes.js';
import { CatalogError } from '../contract/errors.js';

// For an answer that comes from a proxy, and so has no code of its own.
const CODE_BY_STATUS: Record<number, ErrorCode> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  413: 'too_large',
  429: 'rate_limited',
  502: 'unavailable',
  503: 'unavailable',
  504: 'unavailable',
};

export function parsed<Schema extends z.ZodType>(schema: Schema, body: Buffer): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch (cause) {
    throw new CatalogError('internal', 'The answer is not one that a catalog gives. Check baseUrl.', { cause });
  }
}

export function failureOf(status: number, body: Buffer): CatalogError {
  try {
    const problem = parsed(problemSchema, body);
    return new CatalogError(problem.code, problem.detail, problem);
  } catch {
    const message = `The server, or a proxy before it, answered with the status ${status}.`;
    return new CatalogError(CODE_BY_STATUS[status] ?? 'internal', message);
  }
}

/** The wait that `Retry-After` asks for, which it gives as seconds or as a date. */
export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
