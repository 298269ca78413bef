import { CatalogError, messageOf } from '../../../contract/errors.js';
import { shellWord } from '../../../contract/text.js';
import { GitFailure, linesOf } from '../../../git/errors.js';
import type { Git, RunOptions } from '../../../git/process.js';
import { FetchQueue } from './fetch-queue.js';
import type { Remote } from './remote.js';
import { userConfigOf, type ConfigPair, type UserConfig } from './user-config.js';

const FLAGS = ['--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--update-shallow'];
const ASKS_FOR_CREDENTIAL =
  /could not read (Username|Password)|unable to get password|credentials for \S+ not found|Authentication required/;
const REDIRECTS = /returned error: 30[12378]/;

/** Tells git that objects may be missing on purpose. Reads never get this, so none of them can set off a fetch. */
export const PARTIAL: ConfigPair[] = [
  ['remote.origin.promisor', 'true'],
  ['remote.origin.partialCloneFilter', 'blob:none'],
];

export interface FetcherOptions {
  timeoutSeconds: number;
  environment: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Whether somebody is waiting for this source, so that it goes before the polls. */
  isAwaited: () => boolean;
}

export type OnProgress = (line: string) => void;

export interface FetchOptions {
  /** Leave out every blob that is not asked for by its id. */
  isPartial?: boolean;
  onProgress?: OnProgress;
}

interface RemoteCommand extends Pick<RunOptions, 'input' | 'variables'> {
  settings?: ConfigPair[];
  /** The addresses that get the token. Without it, all that git asks. */
  tokenScope?: string;
  /** Hears what git prints, on either stream. */
  onText?: (text: string) => void;
}

/** The remote wants a credential, and has refused each that it was given. */
export class SignInError extends CatalogError {
  constructor(command: string) {
    const advice = 'Check tokenEnv or tokenFile.';
    super(
      'unavailable',
      `git ${command} failed: the remote asks for a credential, or refused the one given. ${advice}`,
    );
  }
}

/** Git hands none of its settings to the process that reads a repository on this host, which may belong to another user. */
function trusting(url: string, safeDirectories: string[]): ConfigPair[] {
  if (safeDirectories.length === 0 || !/^(file:|[^:]*$)/.test(url)) return [];
  const settings = safeDirectories.map((path) => `-c ${shellWord(`safe.directory=${path}`)}`);
  return [['remote.origin.uploadpack', `git ${settings.join(' ')} upload-pack`]];
}

/** Whether a setting of the user's would replace our token, or send it on to another host. */
const crossesToken = ([key, value]: ConfigPair) =>
  key.endsWith('.followredirects') || (key.endsWith('.extraheader') && /^(authorization:|$)/i.test(value));

function settingsFor({ url, user }: Remote, config: UserConfig, authorization?: string, scope?: string): ConfigPair[] {
  const origin: ConfigPair[] = [['remote.origin.url', url], ...trusting(url, config.safeDirectories)];
  if (!authorization)
    return [
      ...origin,
      ...config.connection,
      ...config.credentials,
      ...Object.entries(user ? { 'credential.username': user } : {}),
    ];
  return [
    ...origin,
    // First, because git skips a general setting that comes after one for this very address.
    [scope ? `http.${scope}.extraHeader` : 'http.extraHeader', `Authorization: ${authorization}`],
    // Git would send the header on to whichever host a redirect names.
    ['http.followRedirects', 'false'],
    ...config.connection.filter((setting) => !crossesToken(setting)),
  ];
}

/** Runs the git commands that talk to one remote, which they know as `origin`. */
export class Fetcher {
  readonly #queue: FetchQueue;
  /** Whether the host took the token only in its second form, which then goes first. */
  #prefersBearer = false;

  constructor(
    private readonly remote: Remote,
    private readonly options: FetcherOptions,
  ) {
    this.#queue = new FetchQueue(remote.host, options.signal, options.isAwaited);
  }

  /** Fetches refspecs, or objects by their ids. */
  async fetch(git: Git, wanted: string[], { isPartial, onProgress }: FetchOptions = {}): Promise<void> {
    const hasRefs = wanted.some((each) => each.includes(':'));
    const args = ['fetch', ...FLAGS, '--prune', ...(isPartial ? ['--filter=blob:none'] : []), '--stdin', 'origin'];
    try {
      await this.run(git, args, {
        input: `${wanted.join('\n')}\n`,
        // Told which commits are here, the remote would take their blobs for granted.
        settings: [...(isPartial ? PARTIAL : []), ['fetch.negotiationAlgorithm', hasRefs ? 'default' : 'noop']],
        onText: onProgress && ((text) => onProgress(linesOf(text).at(-1) ?? '')),
      });
    } catch (error) {
      const address = REDIRECTS.test(messageOf(error)) && (await this.#newAddress(git));
      if (!address) throw error;
      const advice = 'A token never follows a redirect, so give the source that address if the repository has moved.';
      throw new CatalogError('unavailable', `git fetch failed: the remote redirects to ${address}. ${advice}`);
    }
  }

  /** The remote's address as the user's config rewrites it. */
  async address(git: Git): Promise<string> {
    const settings = settingsFor(this.remote, await userConfigOf(this.options.environment));
    return (await git.run(['ls-remote', '--get-url', 'origin'], { settings })).trim();
  }

  /** Runs a command in its turn, signed in. No error holds the token. */
  async run(git: Git, args: string[], { settings = [], tokenScope, onText, ...rest }: RemoteCommand): Promise<void> {
    const config = await userConfigOf(this.options.environment);
    const { authorizations, redact } = this.remote.signIn();
    const inOrder = this.#prefersBearer ? authorizations.toReversed() : authorizations;
    for (const authorization of inOrder.length > 0 ? inOrder : [undefined]) {
      try {
        await this.#queue.add((signal, onLife) => {
          const hear = (text: string) => {
            onLife();
            onText?.(text);
          };
          return git.run(args, {
            ...rest,
            settings: [...settingsFor(this.remote, config, authorization, tokenScope), ...settings],
            silenceMs: this.options.timeoutSeconds * 1000,
            signal,
            onStderr: hear,
            onOutput: hear,
          });
        });
        this.#prefersBearer = authorization !== authorizations[0];
        return;
      } catch (error) {
        if (error instanceof GitFailure && ASKS_FOR_CREDENTIAL.test(error.message)) continue;
        (error as Error).message = redact(messageOf(error));
        throw error;
      }
    }
    throw new SignInError(args[0]!);
  }

  /** Where the remote redirects to. Git tells that only in a trace, of which nothing else is kept. */
  async #newAddress(git: Git): Promise<string | undefined> {
    let trace = '';
    const variables = { GIT_TRACE_CURL: '1', GIT_TRACE_CURL_NO_DATA: '1' };
    await this.run(git, ['ls-remote', 'origin', 'HEAD'], { variables, onText: (text) => (trace += text) }).catch(
      () => undefined,
    );
    const location = /Recv header: location: *(\S{1,500})/i.exec(trace)?.[1];
    if (!location || !URL.canParse(location, this.remote.url)) return undefined;
    const { origin, pathname } = new URL(location, this.remote.url);
    return this.remote.signIn().redact(origin + pathname.replace(/\/info\/refs$/, ''));
  }
}
