import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { devNull } from 'node:os';
import { dirname } from 'node:path';
import { CatalogError } from '../../contract/errors.js';

const MAX_RUN_MS = 30 * 60_000;
const KEPT_STDERR = 4000;

const SETTINGS = {
  'core.hooksPath': devNull,
  'core.askPass': '',
  'credential.interactive': 'false',
  'protocol.ext.allow': 'never',
  'maintenance.auto': 'false',
  'gc.autoDetach': 'false',
  'log.showSignature': 'false',
  // A large blob is streamed through small windows, not loaded whole.
  'core.bigFileThreshold': '4m',
  'core.packedGitWindowSize': '1m',
  'core.packedGitLimit': '16m',
  // Only packs that are kept whole report progress, which is how a slow fetch is told from a hung one.
  'fetch.unpackLimit': '1',
};

// Set when the server is started from a git hook, or to trace; they would redirect git or print the token.
const UNWANTED_VARIABLE =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|QUARANTINE_PATH|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+|\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE|ASKPASS)|SSH_ASKPASS)$/;

export interface RunOptions {
  settings?: Record<string, string>;
  input?: string;
  /** Stop git when it has printed nothing for this long. */
  silenceMs?: number;
  onProgress?: (line: string) => void;
  /** Takes standard output as it comes, in place of the result. */
  onOutput?: (text: string) => void;
}

/** Runs the git program on one repository, never through a shell and never with a way to prompt. */
export class Git {
  constructor(
    readonly directory: string,
    private readonly environment: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
  ) {}

  at(directory: string): Git {
    return new Git(directory, this.environment, this.signal);
  }

  start(args: string[], settings: Record<string, string> = {}): ChildProcessWithoutNullStreams {
    if (this.signal.aborted) throw new CatalogError('unavailable', 'The catalog is closed.');
    // A session of its own leaves ssh no terminal to ask on, and lets one signal reach git's helpers too.
    const child = spawn('git', [`--git-dir=${this.directory}`, ...args], {
      env: this.#variables(settings),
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
    child.on('close', () => this.signal.removeEventListener('abort', kill));
    return child;
  }

  async run(
    args: string[],
    { settings, input, silenceMs = MAX_RUN_MS, onProgress, onOutput }: RunOptions = {},
  ): Promise<string> {
    const child = this.start(args, settings);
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

    child.stdout.setEncoding('utf8').on('data', onOutput ?? ((text: string) => (stdout += text)));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      silence.refresh();
      stderr = (stderr + text).slice(-KEPT_STDERR);
      onProgress?.(linesOf(text).at(-1) ?? '');
    });
    const exitCode = await new Promise((resolve) => child.on('close', resolve));
    clearTimeout(silence);
    clearTimeout(deadline);
    if (exitCode === 0) return stdout;

    const reason = timeOut ?? (explain(stderr).replaceAll(dirname(this.directory), '<cache>') || 'it was stopped');
    throw new CatalogError('unavailable', `git ${args[0]} failed: ${reason}`);
  }

  // Settings travel in the environment because arguments, and with them a token, are open to every user of the host.
  #variables(extra: Record<string, string>): NodeJS.ProcessEnv {
    const variables = Object.fromEntries(
      Object.entries(this.environment).filter(([name]) => !UNWANTED_VARIABLE.test(name)),
    );
    let count = Number(variables.GIT_CONFIG_COUNT) || 0;
    for (const [key, value] of Object.entries({ ...SETTINGS, ...extra })) {
      variables[`GIT_CONFIG_KEY_${count}`] = key;
      variables[`GIT_CONFIG_VALUE_${count++}`] = value;
    }
    return {
      ...variables,
      GIT_CONFIG_COUNT: String(count),
      GIT_TERMINAL_PROMPT: '0',
      GIT_NO_REPLACE_OBJECTS: '1',
      SSH_ASKPASS_REQUIRE: 'never',
      LC_ALL: 'C',
    };
  }
}

export function killGroup({ pid, exitCode, signalCode }: ChildProcessWithoutNullStreams): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // It ended between the check and the signal.
  }
}

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.replace(/\p{Cc}/gu, ' ').trim())
    .filter(Boolean);
}

function explain(stderr: string): string {
  const lines = linesOf(stderr).filter(
    (line) => !/^(hint:|Please make sure|and the repository)|\d+% \(|objects: \d|Total \d/.test(line),
  );
  const text = lines.slice(0, 3).join(' ');
  return /could not read (Username|Password)|unable to get password/.test(text)
    ? 'the remote asks for a credential, or refused the one given. Check tokenEnv.'
    : text;
}
