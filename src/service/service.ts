import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { Callers } from '../access/callers.js';
import { whyUnsafeToListen } from '../access/loopback.js';
import { Catalog } from '../catalog/catalog.js';
import type { Config } from '../config/schema.js';
import { UsageError } from '../contract/errors.js';
import type { ConfigStatus } from '../contract/api.js';
import { buildApp, type HttpApp } from '../http/app.js';
import type { NewestAccess, ServiceSettings } from '../http/context.js';
import { preloadIndexes } from '../protocols/well-known.js';
import { within } from '../runtime/deadline.js';
import { checkSource, type Host } from '../sources/make-source.js';
import { ConfigWarnings } from './config-warnings.js';

/** Settings that take hold only at a start: the listener, and what every source and cached URL was made with. */
const FIXED = ['host', 'port', 'allowUnauthenticated', 'baseUrl', 'cacheDir', 'poll', 'gitTimeout', 'preload'] as const;

const NEW_RULES_WAIT_MS = 1000;

type ServiceHost = Host & { log: Logger };

/** What a reload changes, and the app reads. */
interface ReloadState {
  status: ConfigStatus;
  access: NewestAccess;
}

/** Throws for a config that must not replace `before`, or that a new process would refuse. */
function checkReload(wanted: Config, before: Config, environment: NodeJS.ProcessEnv): void {
  if (before.access && !wanted.access)
    throw new UsageError('It has no "access", which would open every skill to anyone. If that is meant, restart.');
  const danger = whyUnsafeToListen(wanted);
  if (danger !== undefined) throw new UsageError(danger);
  // A source that is as it was is not the file's fault, and its problem must not hold back a revocation.
  for (const entry of wanted.sources)
    if (!before.sources.some((known) => known.id === entry.id && isDeepStrictEqual(known, entry)))
      checkSource(entry, environment);
}

/** The catalog and the HTTP app around it, and the config that is in force for both. It does not listen. */
export class Service {
  readonly #warnings: ConfigWarnings;

  private constructor(
    readonly catalog: Catalog<ServiceSettings>,
    readonly http: HttpApp,
    private readonly host: ServiceHost,
    private readonly state: ReloadState,
  ) {
    this.#warnings = new ConfigWarnings(catalog, host);
  }

  /** `digest` names the config's file. */
  static async start(config: Config, host: ServiceHost, digest: string | null = null): Promise<Service> {
    const { log, environment } = host;
    const catalog = new Catalog<ServiceSettings>(host);
    const callers = await Callers.of(config.access, environment);
    await catalog.apply({ ...config, callers });
    const state: ReloadState = {
      status: { digest, appliedAt: new Date().toISOString(), error: null, needsRestart: [] },
      access: { callers, applied: Promise.resolve() },
    };
    const http = await buildApp({
      catalog,
      log,
      environment,
      configStatus: () => state.status,
      newestAccess: () => state.access,
    });
    return new Service(catalog, http, host, state);
  }

  async whenReady(): Promise<void> {
    await this.catalog.whenReady((reader) => preloadIndexes(reader, this.catalog.snapshot.settings));
    this.#warnings.review();
  }

  /** Puts another config in force, all at once, though what it revokes stops sooner. Throws if it is refused. */
  async apply(wanted: Config, digest: string | null = null): Promise<void> {
    const { log, environment } = this.host;
    const before = this.catalog.snapshot.settings;
    checkReload(wanted, before, environment);
    const needsRestart = FIXED.filter((key) => wanted[key] !== before[key]);
    const config: Config = { ...wanted, ...Object.fromEntries(FIXED.map((key) => [key, before[key]])) };
    const callers = await Callers.of(config.access, environment, this.state.access.callers);
    const applying = this.catalog.apply({ ...config, callers });
    this.state.access = { callers, applied: within(NEW_RULES_WAIT_MS, applying).catch(() => undefined) };
    this.state.status.error = null;
    const isApplied = await applying.catch((error: unknown) => {
      // The keys of a config that failed must not go on working.
      if (this.state.access.callers === callers) this.state.access.callers = this.catalog.snapshot.settings.callers;
      throw error;
    });
    if (!isApplied) return;

    if (config.logLevel !== before.logLevel) log.level = config.logLevel;
    Object.assign(this.state.status, { digest, appliedAt: new Date().toISOString(), needsRestart });
    this.http.metrics.noteReload('applied');
    log.info({ digest }, 'The new config is in force');
    for (const setting of needsRestart)
      log.warn({ setting }, `"${setting}" cannot change while the service runs. It takes hold at the next restart`);
    this.#warnings.review();
  }

  /** Records why a config could not be put in force. */
  noteRefusal(error: string): void {
    this.state.status.error = error;
    this.http.metrics.noteReload('refused');
    this.host.log.error(
      { error, digest: this.state.status.digest },
      'The config file is refused, so the one before it stays in force',
    );
  }

  /** Gives the requests in flight up to `drainMs` to end. */
  async close(drainMs: number): Promise<void> {
    this.#warnings.stop();
    await this.http.connections.drain(drainMs);
    await Promise.all([this.http.app.close(), this.catalog.close()]);
  }
}
