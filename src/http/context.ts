import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyRequest,
  FastifyTypeProvider,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Audit } from '../access/audit.js';
import type { Caller, Callers } from '../access/callers.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Snapshot } from '../catalog/snapshot.js';
import type { Reader } from '../catalog/reader.js';
import type { Config } from '../config/schema.js';
import type { ConfigStatus } from '../contract/api.js';
import type { Scope } from '../contract/scope.js';
import type { Metrics } from './metrics.js';
import type { Responder } from './responder.js';

/** Types a handler's request from the zod schemas of its route. */
export interface ZodTypeProvider extends FastifyTypeProvider {
  validator: this['schema'] extends z.ZodType ? z.output<this['schema']> : unknown;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** A config, with the callers that it knows. */
export interface ServiceSettings extends Config {
  callers: Callers;
}

/** The access of the newest config. While a reload waits for a source, it is ahead of the config in force. */
export interface NewestAccess {
  callers: Callers;
  /** Resolves when that config is in force, or has had a second for it. */
  applied: Promise<unknown>;
}

/** What the service lends the app. */
export interface AppHost {
  catalog: Catalog<ServiceSettings>;
  log: Logger;
  environment: NodeJS.ProcessEnv;
  configStatus(): ConfigStatus;
  newestAccess: () => NewestAccess;
}

/** What each surface is given to work with. The settings are the request's: `request.snapshot.settings`. */
export interface Services extends AppHost {
  responder: Responder;
  metrics: Metrics;
}

/** The catalog as the request's caller may see it. Nothing outside `scope` exists for the reader. */
export function readerFor({ server, snapshot, caller }: FastifyRequest, scope?: Scope): Reader {
  return server.catalog.reader(caller.audience, scope, snapshot);
}

/** GET and HEAD are registered together, since Fastify's automatic HEAD would read a whole file. */
export const READ: ['GET', 'HEAD'] = ['GET', 'HEAD'];

declare module 'fastify' {
  interface FastifyInstance {
    catalog: Catalog<ServiceSettings>;
  }

  interface FastifyRequest {
    /** Taken once, so that no request sees a mix of two configs. */
    snapshot: Snapshot<ServiceSettings>;
    /** Set on every route that is not open. */
    caller: Caller;
    audit: Audit;
  }

  interface FastifyContextConfig {
    /** A route that says nothing is guarded. */
    access?: 'open' | 'operator';
    /** Whether a request is spared the rate limit. */
    isUnlimited?: (request: FastifyRequest) => boolean;
  }
}
