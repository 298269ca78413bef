import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../src/git/process.js';
import { makeRepository } from '../support/git.js';

test.runIf(process.getuid?.() === 0)('git works in a cache that a volume shows as another user’s', async () => {
  const { folder } = makeRepository({});
  execFileSync('chown', ['-R', '12345', folder]);
  const git = new Git(join(folder, '.git'), process.env, new AbortController().signal);
  expect(await git.run(['upload-pack', '--strict', '--advertise-refs', git.directory])).toContain('refs/heads/main');
});
