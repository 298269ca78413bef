import type { IncomingHttpHeaders } from 'node:http';
import type { Reader } from '../../catalog/reader.js';
import type { CatalogError } from '../../contract/errors.js';
import type { Audit } from '../../access/audit.js';

export const JSON_TYPE = 'application/json';
export const EVENT_STREAM = 'text/event-stream';

/** One JSON-RPC message, of which only the outline has been checked. */
export interface McpRequest {
  message: { method?: string; params?: Record<string, unknown> };
  headers: IncomingHttpHeaders;
}

/** What answering one caller's message works with. */
export interface Exchange {
  reader: Reader;
  audit: Audit;
  /** The service's address as this caller knows it. */
  baseUrl: string;
  /** Callers see different catalogs, so no cache may share a result between them. */
  isPrivate: boolean;
  /** Aborts when the caller leaves. */
  signal: AbortSignal;
  /** Records a failure, and gives the form of it that the caller may read. */
  fail(thrown: unknown): CatalogError;
}

/** No answer is a lasting stream, so each is whole. */
export interface McpAnswer {
  status: number;
  type: string | null;
  body: string;
}
