import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../contract/errors.js';
import type { GitConfig } from '../../git/environment.js';
import { causeIn, GitFailure } from '../../git/errors.js';
import { killGroup, type Git } from '../../git/process.js';
import { URGENT } from '../../git/queues.js';
import { BRANCH } from './wire.js';

const MAX_RUN_MS = 10 * 60_000;

/** Makes the least that git takes for a repository. `git init` would cost a process, and follow git's changing defaults. */
export async function initRepository({ directory }: Git, head?: string): Promise<void> {
  for (const path of ['objects/pack', 'refs/heads'])
    await mkdir(join(directory, path), { recursive: true, mode: 0o700 });
  await writeFile(join(directory, 'HEAD'), `ref: ${BRANCH}\n`);
  if (head) await writeFile(join(directory, BRANCH), `${head}\n`);
}

/** Runs git while `use` works with its input and output, and closes its input. Throws `GitFailure` unless git exits with 0. */
export async function runGit<Result>(
  git: Git,
  args: string[],
  settings: GitConfig,
  use: (child: ChildProcessWithoutNullStreams) => Promise<Result>,
): Promise<Result> {
  const child = await git.startInTurn(args, URGENT, settings);
  const deadline = setTimeout(() => killGroup(child), MAX_RUN_MS);
  const using = use(child);
  const [stderr, fault] = await Promise.all([
    text(child.stderr),
    using.then(() => '', messageOf),
    once(child, 'close'),
  ]);
  clearTimeout(deadline);
  if (child.exitCode === 0) return using;
  const reason = causeIn(stderr) || fault || `it ended with ${child.signalCode ?? child.exitCode}`;
  throw new GitFailure(args[0]!, reason, child.exitCode === null ? 'stopped' : 'refused');
}
