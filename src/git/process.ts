import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { dirname } from 'node:path';
import { CatalogError } from '../contract/errors.js';
import { isolated, withUserConfig, type GitConfig } from './environment.js';
import { closed, causeIn, GitFailure } from './errors.js';
import { startInTurn } from './queues.js';

const MAX_RUN_MS = 30 * 60_000;
const KEPT_STDERR = 4000;

/** 'user' stands for the user's own config in place of ours. */
type ConfigChoice = GitConfig | 'user';

export interface RunOptions {
  settings?: ConfigChoice;
  input?: string;
  /** Among the processes that wait to start. */
  priority?: number;
  /** Stop git when it has printed nothing for this long. */
  silenceMs?: number;
  /** Stops this run alone. */
  signal?: AbortSignal;
  /** Variables of git's own, which it does not inherit. */
  variables?: Record<string, string>;
  /** Hears standard error as it comes, and with it git's progress. */
  onStderr?: (text: string) => void;
  /** Takes standard output as it comes, in place of the result. */
  onOutput?: (text: string) => void;
}

/** Runs the git program on one repository, never through a shell and never with a way to prompt. */
export class Git {
  readonly #exits = new Set<Promise<unknown>>();

  constructor(
    readonly directory: string,
    private readonly environment: NodeJS.ProcessEnv,
    readonly signal: AbortSignal,
  ) {}

  at(directory: string): Git {
    return new Git(directory, this.environment, this.signal);
  }

  /** Starts git at once. It is killed when `signal` aborts. */
  start(args: string[], settings?: ConfigChoice, variables?: RunOptions['variables']): ChildProcessWithoutNullStreams {
    if (this.signal.aborted) throw closed();
    // A session of its own leaves ssh no terminal to ask on, and lets one signal reach git's helpers too.
    const child = spawn('git', [`--git-dir=${this.directory}`, ...args], {
      env: {
        ...(settings === 'user' ? withUserConfig(this.environment) : isolated(this.environment, settings)),
        ...variables,
      },
      detached: true,
      windowsHide: true,
    });
    child.on('error', () => undefined);
    // Out of descriptors, Node makes no pipes and no process.
    if (child.pid === undefined) {
      throw new CatalogError(
        'unavailable',
        'The git program could not be started. Check that it is installed, and the limit on open files.',
      );
    }
    child.stdin.on('error', () => undefined);
    const kill = () => killGroup(child);
    this.signal.addEventListener('abort', kill);
    const exit = new Promise((resolve) => child.on('exit', resolve)).then(() => {
      this.signal.removeEventListener('abort', kill);
      this.#exits.delete(exit);
    });
    this.#exits.add(exit);
    return child;
  }

  /** Starts git when its turn comes among the processes that wait to start. */
  startInTurn(args: string[], priority?: number, settings?: ConfigChoice): Promise<ChildProcessWithoutNullStreams> {
    return startInTurn({ signal: this.signal, priority }, () => this.start(args, settings));
  }

  /** Runs git to its end and gives its output. Throws `GitFailure` unless it exits with 0. */
  async run(
    args: string[],
    { settings, input, priority, silenceMs = MAX_RUN_MS, signal, variables, onStderr, onOutput }: RunOptions = {},
  ): Promise<string> {
    const child = await startInTurn({ signal: this.signal, priority }, () => this.start(args, settings, variables));
    child.stdin.end(input);
    let [stdout, stderr] = ['', ''];
    let timeOut: string | undefined;
    const stopAfter = (ms: number, why: string) =>
      setTimeout(() => {
        timeOut = `timed out: ${why} ${ms / 1000} seconds`;
        killGroup(child);
      }, ms);
    const silence = stopAfter(silenceMs, 'no answer for');
    const deadline = stopAfter(MAX_RUN_MS, 'not done after');
    const stop = () => killGroup(child);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);

    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      silence.refresh();
      if (onOutput) onOutput(text);
      else stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      silence.refresh();
      stderr = (stderr + text).slice(-KEPT_STDERR);
      onStderr?.(text);
    });
    const exitCode = await new Promise<number | null>((resolve) => child.on('close', resolve));
    clearTimeout(silence);
    clearTimeout(deadline);
    signal?.removeEventListener('abort', stop);
    if (exitCode === 0) return stdout;

    if (timeOut) throw new GitFailure(args[0]!, timeOut, 'timed-out');
    const reason = causeIn(stderr).replaceAll(dirname(this.directory), '<cache>') || 'it was stopped';
    throw new GitFailure(args[0]!, reason, exitCode === null ? 'stopped' : 'refused');
  }

  /** Resolves when the processes that are running now have ended. */
  async ended(): Promise<void> {
    await Promise.all(this.#exits);
  }
}

/** Kills git and the helpers that it has started. */
export function killGroup({ pid, exitCode, signalCode }: ChildProcessWithoutNullStreams): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // It ended between the check and the signal.
  }
}
