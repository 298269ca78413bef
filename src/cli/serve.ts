import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { whyUnsafeToListen } from '../access/loopback.js';
import type { WrittenConfig } from '../config/file.js';
import type { Config } from '../config/schema.js';
import { messageOf, UsageError } from '../contract/errors.js';
import { LiveConfig } from '../service/live-config.js';
import { Service } from '../service/service.js';
import { openLog } from './log.js';
import { showCloneProgress } from './open.js';
import { configFileOf, resolveConfig, type Flags } from '../config/resolve.js';

const DRAIN_MS = 20_000;
const SLOW_START_MS = 1500;
// An installer opens a connection for every skill at once.
const BACKLOG = 4096;

async function listen(server: Server, { host, port }: Config): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (error) {
    const isBusy = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new Error(
      `Cannot listen on ${host}:${port}: ${isBusy ? 'the port is already in use. Choose another with --port.' : messageOf(error)}`,
      { cause: error },
    );
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

async function loadAndAnnounce(service: Service, url: string, log: Logger): Promise<void> {
  const slow = setTimeout(
    () => log.info({ url }, `Listening on ${url}, and still loading sources`),
    SLOW_START_MS,
  ).unref();
  const { catalog } = service;
  await service.whenReady();
  clearTimeout(slow);
  if (!catalog.isReady) return;
  const skills = catalog.reader().view().listed.length;
  const refused = [...catalog.snapshot.refusedCounts().values()].reduce((sum, count) => sum + count, 0);
  const hint = refused > 0 ? ' (see /diagnostics)' : '';
  log.info(
    { url, skills, refused },
    `Listening on ${url} with ${skills} ${skills === 1 ? 'skill' : 'skills'}, ${refused} refused${hint}`,
  );
}

/** Serves until a signal asks it to stop. */
export async function serve(sources: string[], flags: Flags): Promise<void> {
  const file = configFileOf(flags, process.env);
  const resolve = (written?: WrittenConfig) => resolveConfig(sources, flags, process.env, written);
  const live = file === undefined ? undefined : new LiveConfig(file, process.env, resolve);
  const config = live?.first.config ?? resolve();
  const danger = whyUnsafeToListen(config);
  if (danger !== undefined) throw new UsageError(danger);
  // A small buffer that is cached holds on to the whole pool that it was cut from, which is 64 KiB in Node 26.
  Buffer.poolSize = 8192;
  // The handlers stay, because npm passes on a Ctrl-C that the terminal has already sent.
  const stopping = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const { log, flush } = await openLog(config.logLevel, process.stdout);
  if (live?.first.isEmpty) log.warn({ file }, 'The config file is empty, so the defaults apply');
  process.on('SIGHUP', () => (live ? live.reload() : log.warn({}, 'There is no config file to read again')));

  const host = { log, environment: process.env, isLive: true, onCloneProgress: showCloneProgress };
  const service = await Service.start(config, host, live?.first.digest);
  const { app } = service.http;
  const url = await listen(app.server, config).catch(async (error: unknown) => {
    await service.close(0);
    throw error;
  });
  app.server.on('error', (error) => log.warn({ error: error.message }, 'A connection could not be accepted'));

  const following = new AbortController();
  void live?.follow(service, following.signal);
  const signal = await Promise.race([stopping, loadAndAnnounce(service, url, log).then(() => stopping)]);
  log.info({ signal }, 'Shutting down');
  following.abort();
  await service.close(DRAIN_MS);
  await flush();
  // A log reader that has stalled would keep the process alive.
  process.exit(0);
}
