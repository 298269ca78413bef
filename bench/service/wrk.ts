import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { median } from '../support/figures.js';
import { CLIENT_CORE } from '../support/servers.js';
import { scratchFolder } from '../support/skills.js';

// Many short rounds, because a shared machine's speed can change from one second to the next.
const ROUNDS = 9;
const WARM_UP_SECONDS = 3;

export interface Load {
  url: string;
  /** Asked for in turn, in place of the URL's own path. */
  paths?: string[];
  headers?: Record<string, string>;
  /** Makes the request a POST. */
  body?: string;
  /** Waits for what the load leaves its server to do, which would take the core from the next in turn. */
  after?: () => Promise<void>;
}

export interface Result {
  perSecond: number;
  p99Ms: number;
  maxMs: number;
}

const scriptPath = join(scratchFolder(), 'load.lua');

/** So that a load goes on through its paths where it stopped, and does not find the first few in a cache. */
const requestsMade = new WeakMap<Load, number>();

function scriptFor({ paths, headers = {}, body }: Load, first: number): string {
  const lines = Object.entries(headers).map(([name, value]) => `wrk.headers["${name}"] = [[${value}]]`);
  if (body) lines.push(`wrk.method = "POST"`, `wrk.body = [=[${body}]=]`);
  if (paths) {
    lines.push(
      `local requests, at = {}, ${first}`,
      `function init() for path in ([[${paths.join(' ')}]]):gmatch("%S+") do table.insert(requests, wrk.format(nil, path)) end end`,
      `function request() at = at % #requests + 1; return requests[at] end`,
    );
  }
  lines.push(
    `function done(run, latency)`,
    `  local failed = run.errors.status + run.errors.timeout + run.errors.read + run.errors.connect`,
    `  print("result", run.requests / run.duration * 1e6, latency:percentile(99) / 1e3, latency.max / 1e3, run.requests, failed)`,
    `end`,
  );
  return lines.join('\n');
}

/** Fails if any request did, so that no error is counted as an answer. */
export async function wrk(load: Load, seconds = 1): Promise<Result> {
  const first = requestsMade.get(load) ?? 0;
  writeFileSync(scriptPath, scriptFor(load, first));
  const flags = ['-t1', '-c32', `-d${seconds}s`, '--timeout', '30s', '-s', scriptPath];
  const { stdout } = await promisify(execFile)('taskset', [...CLIENT_CORE, 'wrk', ...flags, load.url]);
  const figures = stdout.split('result')[1]!.trim().split(/\s+/).map(Number);
  const [perSecond = 0, p99Ms = 0, maxMs = 0, requests = 0, failed] = figures;
  requestsMade.set(load, first + requests);
  if (failed !== 0) throw new Error(`${failed} requests to ${load.url} failed`);
  return { perSecond, p99Ms, maxMs };
}

export interface Comparison<Name> {
  /** The median rate. */
  rate: (name: Name) => string;
  /** The median of each round's own ratio. */
  ratio: (part: Name, whole: Name) => string;
}

/** The loads take turns, so that drift hits all alike. */
export async function compare<Name extends string>(loads: Record<Name, Load>): Promise<Comparison<Name>> {
  const names = Object.keys(loads) as Name[];
  const takeTurn = async (name: Name, seconds?: number) => {
    const { perSecond } = await wrk(loads[name], seconds);
    await loads[name].after?.();
    return perSecond;
  };
  for (const name of names) await takeTurn(name, WARM_UP_SECONDS);
  const rounds = Array.from({ length: ROUNDS }, () => ({}) as Record<Name, number>);
  for (const round of rounds) for (const name of names) round[name] = await takeTurn(name);
  return {
    rate: (name) => median(rounds.map((round) => round[name])).toFixed(0),
    ratio: (part, whole) => median(rounds.map((round) => round[part] / round[whole])).toFixed(2),
  };
}
