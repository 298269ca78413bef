import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder } from './files.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = `${PROJECT}dist/cli/main.js`;

/** `wrapper` is a command that runs the rest of its arguments, such as a shell that first sets a limit. */
function launch(args: string[], { cwd = PROJECT, env = {}, wrapper = [] as string[] } = {}) {
  const [command, ...rest] = [...wrapper, process.execPath, MAIN, ...args];
  const child = spawn(command, rest, { cwd, env: { ...process.env, XDG_CACHE_HOME: tempFolder(), ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const exited = once(child, 'close').then(([code]) => code as number | null);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    child.stdout.destroy();
    await exited;
  });
  return { child, output, exited };
}

/** Runs the built command to its end. */
export async function runProgram(args: string[], options?: Parameters<typeof launch>[1]) {
  const { output, exited } = launch(args, options);
  return { code: await exited, ...output };
}

/** Starts the built `serve` on a free port, unless the arguments name one, and waits for a line with its address. */
export async function startProgram(
  args: string[],
  { until = /Listening on (\S+) with/, ...options }: Parameters<typeof launch>[1] & { until?: RegExp } = {},
) {
  const program = launch(['serve', '--port', '0', ...args], options);
  const url = await new Promise<string>((resolve, reject) => {
    const look = () => {
      const found = until.exec(program.output.stdout)?.[1];
      if (!found) return;
      program.child.stdout.off('data', look);
      resolve(found);
    };
    program.child.stdout.on('data', look);
    void program.exited.then((code) => reject(new Error(`The server exited with ${code}: ${program.output.stderr}`)));
  });
  const logs = () =>
    program.output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...program, url, logs };
}
