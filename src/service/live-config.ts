import { hash } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { isEmpty, readConfigBytes, readConfigFile, type WrittenConfig } from '../config/file.js';
import type { Config } from '../config/schema.js';
import { messageOf, UsageError } from '../contract/errors.js';
import type { Service } from './service.js';

const LOOK_EVERY_MS = 200;

/** What one look at the file found: its bytes, or why it has none, as in the middle of some ways of saving. */
type Look = { bytes: Buffer; digest: string } | { bytes?: undefined; digest: string; error: unknown };

function lookAt(file: string): Look {
  try {
    const bytes = readConfigBytes(file);
    return { bytes, digest: hash('sha256', bytes, 'hex') };
  } catch (error) {
    return { digest: messageOf(error), error };
  }
}

/**
 * Keeps a service's config in step with its file. The file is read again and again, and not watched:
 * that sees a save by rename and a ConfigMap's swap of links as plainly as a write.
 */
export class LiveConfig {
  /** The file as it was at the start. */
  readonly first: { config: Config; digest: string; isEmpty: boolean };
  #isAsked = false;
  #hasSources = false;

  /** `resolve` puts the flags and variables of the start on top of the file's settings. */
  constructor(
    private readonly file: string,
    private readonly environment: NodeJS.ProcessEnv,
    private readonly resolve: (written: WrittenConfig) => Config,
  ) {
    const look = lookAt(file);
    const written = this.#read(look);
    this.first = { config: resolve(written), digest: look.digest, isEmpty: isEmpty(written) };
    this.#hasSources = written.sources !== undefined;
  }

  /** Applies the file even if it is as it was. */
  reload(): void {
    this.#isAsked = true;
  }

  /** Follows the file until `signal` aborts. */
  async follow(service: Service, signal: AbortSignal): Promise<void> {
    let [judged, seen] = [this.first.digest, this.first.digest];
    while (await delay(LOOK_EVERY_MS, true, { signal, ref: false }).catch(() => false)) {
      const [before, look] = [seen, lookAt(this.file)];
      seen = look.digest;
      // The first half of a file can be a valid config that lacks the denials, so it must look the same twice.
      if (seen !== before || (seen === judged && !this.#isAsked)) continue;
      this.#isAsked = false;
      judged = seen;
      // Not waited for, so that a newer file can take over from one that is waiting for a source.
      this.#apply(service, look).catch((error: unknown) => service.noteRefusal(messageOf(error)));
    }
  }

  async #apply(service: Service, look: Look): Promise<void> {
    const written = this.#read(look);
    const hasSources = written.sources !== undefined;
    if (isEmpty(written)) throw new UsageError(`${this.file}: the config file is empty`);
    // At a start that means ./skills, but here it is a file cut short.
    if (this.#hasSources && !hasSources) throw new UsageError(`${this.file}: the config no longer has "sources"`);
    const config = this.resolve(written);
    this.#hasSources = hasSources;
    await service.apply(config, look.digest);
  }

  #read(look: Look): WrittenConfig {
    if (!look.bytes) throw look.error;
    return readConfigFile(this.file, this.environment, look.bytes);
  }
}
