import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePort } from '../../test/support/ports.js';
import { scratchFolder, skillName } from './skills.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(PROJECT, 'dist/cli/main.js');
const PROBE_MS = 10;

/** Arguments of `taskset`. A server gets one core, and whatever loads it the other. */
export const SERVER_CORE = ['-c', '0'];
export const CLIENT_CORE = ['-c', '1'];

/** Keeps this process, and all that it starts but servers, off the servers' core. */
export function moveToClientCore(): void {
  execFileSync('taskset', ['--all-tasks', '--pid', ...CLIENT_CORE, String(process.pid)]);
}

export interface Server {
  url: string;
  pid: number;
  /** From the start of the process to its first good answer. */
  readyMs: number;
  stop: () => Promise<void>;
}

export async function get(url: string, init?: RequestInit): Promise<Buffer> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return Buffer.from(await response.arrayBuffer());
}

export async function getJson<Shape>(url: string, init?: RequestInit): Promise<Shape> {
  return JSON.parse((await get(url, init)).toString()) as Shape;
}

export async function activateAll(url: string, count: number): Promise<void> {
  let next = 0;
  const takeTurns = async () => {
    while (next < count) await get(`${url}/skills/${skillName(next++)}`);
  };
  await Promise.all(Array.from({ length: 8 }, takeTurns));
}

/** Starts a command on the server's core, with its output in a file, and waits until `readyPath` answers. */
export async function startServer(command: (port: number) => string[], readyPath: string): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const output = openSync(join(scratchFolder(), 'output.log'), 'a');
  const started = performance.now();
  const child = spawn('taskset', [...SERVER_CORE, ...command(port)], { stdio: ['ignore', output, 'inherit'] });
  closeSync(output);
  const exited = once(child, 'exit');
  process.prependListener('exit', () => child.kill());
  while (!(await get(url + readyPath).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`${command(port).join(' ')} exited with ${child.exitCode}`);
    await delay(PROBE_MS);
  }
  const stop = async () => void (child.kill() && (await exited));
  return { url, pid: child.pid!, readyMs: performance.now() - started, stop };
}

/** A built checkout as `npm start` runs it: with its flags for Node, and the request log and metrics on. */
export function startBuild(project: string, ...args: string[]): Promise<Server> {
  const { scripts } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')) as { scripts: { start: string } };
  const words = scripts.start
    .split(' ')
    .slice(1)
    .map((word) => (word.startsWith('dist/') ? join(project, word) : word));
  return startServer((port) => [process.execPath, ...words, '--port', String(port), ...args], '/readyz');
}

export const startService = (...args: string[]): Promise<Server> => startBuild(PROJECT, ...args);

/** Resident memory in MB: `VmRSS` is now, and `VmHWM` the peak. */
export function memoryOf(pid: number, field: 'VmRSS' | 'VmHWM' | 'RssAnon'): number {
  const kibibytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return (Number(kibibytes ?? 0) * 1024) / 1e6;
}

/** Resolves once the process has used next to no processor time for a second. */
export async function untilIdle(pid: number): Promise<void> {
  const ticks = () => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15);
    return Number(user) + Number(system);
  };
  for (let before = -Infinity; ticks() - before > 2; await delay(1000)) before = ticks();
}

export function childrenOf(pid: number): number[] {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
}

// Each scratch folder and server adds a listener, and Ctrl-C must run them.
process.setMaxListeners(0).on('SIGINT', () => process.exit(130));
