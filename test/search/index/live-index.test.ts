import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { indexThread } from '../../../src/search/index/live-index.js';
import { buildSegment } from '../../../src/search/index/build.js';
import { OFFICE } from '../support.js';

test('a thread that dies fails its job, and the next job gets another', async () => {
  const thread = indexThread();
  void once(process, 'worker').then(([worker]) => worker.terminate());
  await expect(thread.run('buildSegment', OFFICE)).rejects.toThrow('exited');
  expect(await thread.run('buildSegment', OFFICE)).toEqual(buildSegment(OFFICE));
  await thread.close();
});

test('closing fails the job under way and those that wait', async () => {
  const thread = indexThread();
  const jobs = Promise.allSettled([thread.run('buildSegment', OFFICE), thread.run('buildSegment', OFFICE)]);
  await once(process, 'worker');
  await thread.close();
  expect(await jobs).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
});

test('it runs from the compiled files, under flags that a worker cannot take', async () => {
  const script = `
    import { indexThread } from '${new URL('../../../dist/search/index/live-index.js', import.meta.url).href}';
    const segment = await indexThread().run('buildSegment', [{ name: 'ledger', description: '', body: '' }]);
    process.stdout.write(segment.spellings.trim());`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
  expect(stdout).toBe('ledger');
});
