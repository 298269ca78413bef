import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startService } from '../support/servers.js';
import { commitAll, scratchFolder, writeSkill } from '../support/skills.js';
import type { Row } from './watch.js';

const [SKILLS, COMMITS, FILES_IN_COMMIT, FILE_BYTES] = [100, 100, 20, 10_000];

const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, stdio: 'pipe' });

/** Packs are kept as they were received, so their size is what was sent. */
function packsIn(folder: string): string {
  const packs = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.pack'));
  return `${(packs.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0) / 1000).toFixed(0)} kB`;
}

/** What a new replica fetches of a repository that is mostly something else. Every commit also edits a skill. */
export async function monorepo(): Promise<Row[]> {
  const dir = join(scratchFolder(), 'monorepo');
  for (let number = 0; number < SKILLS; number++) writeSkill(join(dir, 'skills'), number);
  for (let commit = 0; commit < COMMITS; commit++) {
    const folder = join(dir, 'services', String(commit % 25));
    mkdirSync(folder, { recursive: true });
    for (let file = 0; file < FILES_IN_COMMIT; file++) writeFileSync(join(folder, `${file}`), randomBytes(FILE_BYTES));
    writeSkill(join(dir, 'skills'), commit % SKILLS, commit);
    commitAll(dir);
  }
  git(dir, 'config', 'uploadpack.allowFilter', 'true');
  git(dir, 'gc', '--quiet');
  const url = pathToFileURL(dir).href;

  const [sparse, ours] = [scratchFolder(), scratchFolder()];
  git(sparse, 'clone', '--filter=blob:none', '--sparse', url, '.');
  git(sparse, 'sparse-checkout', 'set', 'skills');
  const config = join(ours, 'catalog.json');
  writeFileSync(config, JSON.stringify({ sources: [{ id: 'team', git: url, path: 'skills' }], cacheDir: 'cache' }));
  await (await startService('--config', config)).stop();
  return [
    ['The whole repository', packsIn(dir)],
    ['A sparse, partial clone by git, with the newest skills only', packsIn(sparse)],
    ['A source with a path, with all their versions', packsIn(ours)],
  ];
}
