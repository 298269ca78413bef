import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, join } from 'node:path';
import { tempFolder } from '../support/files.js';
import { send } from '../support/service.js';

const ISOLATED = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' };

export const CATALOG = '/git/catalog.git';

/** The real git program with these settings, in a folder of its own. It never blocks the service in this process. */
export function gitClient({ version = 2, key = '', settings = [] as string[] } = {}) {
  const folder = tempFolder();
  const all = [`protocol.version=${version}`, 'transfer.fsckObjects=true', ...settings];
  if (key) all.push(`http.extraHeader=Authorization: Bearer ${key}`);
  const git = (...args: string[]) =>
    new Promise<string>((resolve, reject) => {
      const options = { cwd: folder, env: ISOLATED };
      execFile('git', [...all.flatMap((setting) => ['-c', setting]), ...args], options, (error, stdout, stderr) =>
        error ? reject(new Error(stderr)) : resolve(stdout.trim()),
      );
    });
  return {
    folder,
    git,
    head: async (url: string) => (await git('ls-remote', url, 'HEAD')).split('\t')[0],
    read: (path: string) => readFileSync(join(folder, path)),
    skills: () => (existsSync(join(folder, 'skills')) ? readdirSync(join(folder, 'skills')).sort() : []),
  };
}

export async function clone(url: string, options?: Parameters<typeof gitClient>[0], ...flags: string[]) {
  const client = gitClient(options);
  await client.git('clone', '--quiet', ...flags, url, '.');
  return { ...client, commit: await client.git('rev-parse', 'HEAD') };
}

const packet = (line: string) => `${(line.length + 5).toString(16).padStart(4, '0')}${line}\n`;

/** The body of a fetch that names objects by their ids. */
export function fetchBody(version: number, wants: string[], haves: string[] = []) {
  const wanted = wants.map((id) => packet(`want ${id}`)).join('');
  const had = haves.map((id) => packet(`have ${id}`)).join('') + packet('done');
  return version === 2 ? `${packet('command=fetch')}0001${wanted}${had}0000` : `${wanted}0000${had}`;
}

export function postToGit(url: string, repository: string, version: number, body, headers = {}) {
  return send(url, `${repository}/git-upload-pack`, {
    method: 'POST',
    headers: {
      'content-type': 'application/x-git-upload-pack-request',
      'git-protocol': `version=${version}`,
      ...headers,
    },
    body,
  });
}

/** A `git` for the service that notes each run, runs `before` (shell) if that is `command`, and then is the real one. */
export function watchedGit(before = ':', command = 'upload-pack') {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const folder = tempFolder({
    runs: '',
    git: `#!/bin/sh\nHERE=$(dirname "$0")\necho "$2" >> "$HERE/runs"\nif [ "$2" = ${command} ]; then\n${before}\nfi\nexec ${real} "$@"\n`,
  });
  chmodSync(join(folder, 'git'), 0o755);
  const commands = () => readFileSync(join(folder, 'runs'), 'utf8').split('\n').slice(0, -1);
  return {
    folder,
    commands,
    environment: { PATH: folder + delimiter + process.env.PATH },
    runs: () => commands().filter((each) => each === command).length,
  };
}

export function bytesUnder(folder: string) {
  const sizeOf = (path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    try {
      return stats?.isDirectory() ? bytesUnder(path) : (stats?.size ?? 0);
    } catch {
      return 0;
    }
  };
  return readdirSync(folder).reduce((sum, name) => sum + sizeOf(join(folder, name)), 0);
}
