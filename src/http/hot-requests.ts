import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Audit } from '../access/audit.js';
import { MIB } from '../skill/limits.js';
import { write, writeIfCurrent } from './write.js';

const HOT_ROUTES: unknown[] = ['/skills', '/skills/:name', '/skills/:name/resources/*'];
const KEPT_MS = 1000;
const MAX_KEPT_BYTES = 4 * MIB;
const ENTRY_OVERHEAD_BYTES = 1024;

interface Sent {
  audit: Partial<Audit>;
  headers: OutgoingHttpHeaders;
  body: Buffer;
}

/** Undefined unless the answer depends only on the snapshot and this key. */
function keyOf({ method, url, headers, caller }: FastifyRequest): string | undefined {
  if (method !== 'GET' || headers.range !== undefined) return undefined;
  return `${caller.audience.key} ${url}\n${headers.accept}\n${headers['accept-encoding']}`;
}

/**
 * Gives a request the answer that the same request got within the last second, under the same snapshot and rules.
 * Validating it and resolving its name again would cost more than all the rest. A second is too short for a pin to
 * outlive its time, so nothing needs to be taken out.
 */
export class HotRequests {
  #sent = new Map<string, Sent>();
  #snapshot: object | undefined;
  #bytes = 0;

  /** For a request that has passed the guard. False if its route has to answer. */
  answer(request: FastifyRequest, reply: FastifyReply): boolean {
    const sent = request.snapshot === this.#snapshot ? this.#sent.get(keyOf(request) ?? '') : undefined;
    if (!sent) return false;
    Object.assign(request.audit, sent.audit);
    if (!writeIfCurrent(request, reply, sent.headers.etag!, sent.headers))
      write(request, reply, 200, sent.headers, sent.body);
    return true;
  }

  keep(request: FastifyRequest, headers: OutgoingHttpHeaders, body: Buffer): void {
    // A search also depends on the index, and "since" asks for a fetch.
    const isRepeatable = !request.audit.search && !Object.hasOwn(request.query as object, 'since');
    const key = HOT_ROUTES.includes(request.routeOptions.url) && isRepeatable && keyOf(request);
    if (!key) return;
    if (!this.#snapshot) this.#begin(request.snapshot);
    const bytes = this.#bytes + body.length + key.length + ENTRY_OVERHEAD_BYTES;
    if (request.snapshot !== this.#snapshot || bytes > MAX_KEPT_BYTES) return;
    this.#bytes = bytes;
    const { skill, source, collection, revision, resource, isActivation, download } = request.audit;
    this.#sent.set(key, {
      headers,
      body,
      audit: { skill, source, collection, revision, resource, isActivation, download },
    });
  }

  #begin(snapshot: object): void {
    this.#snapshot = snapshot;
    setTimeout(() => {
      this.#sent = new Map();
      this.#snapshot = undefined;
      this.#bytes = 0;
    }, KEPT_MS).unref();
  }
}
