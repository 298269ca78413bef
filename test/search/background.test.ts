import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import type { Worker } from 'node:worker_threads';
import { describe, expect, it } from 'vitest';
import { buildIndexInWorker } from '../../src/search/background.js';
import { buildIndex } from '../../src/search/build.js';
import { hasGlossary } from '../../src/search/glossary.js';
import type { SearchDocument } from '../../src/search/ranking.js';

const documents = Array.from({ length: 700 }, (_, number) => ({
  name: `skill-${number}`,
  description: number % 7 ? `Weather in area${number % 13}` : '查询天气',
  body: `step${number % 5} `.repeat(number),
}));

async function* stream(items: SearchDocument[], then?: () => unknown) {
  yield* items;
  await then?.();
}

async function nextWorker(): Promise<Worker> {
  const [worker] = await once(process, 'worker');
  return worker;
}

const ENDED = -1;

describe('buildIndexInWorker', () => {
  it('ranks as an index built on this thread does, and brings the glossary with it', async () => {
    const index = await buildIndexInWorker(stream(documents));
    expect(hasGlossary()).toBe(true);
    const expected = buildIndex(documents);
    for (const query of ['Skill 699', 'area3 step2', '天气']) {
      const result = index.rank(query, { limit: 20 });
      expect(result.hits).toHaveLength(20);
      expect(result).toEqual(expected.rank(query, { limit: 20 }));
    }
  });

  it('builds an empty index and ends the worker', async () => {
    const worker = nextWorker();
    const index = await buildIndexInWorker(stream([]));
    expect(index.rank('weather', { limit: 5 })).toEqual({ hits: [], total: 0 });
    expect((await worker).threadId).toBe(ENDED);
  });

  it('reads no more than two large documents ahead of the worker', async () => {
    let acknowledged = 0;
    let lead = 0;
    void nextWorker().then((worker) => worker.on('message', () => acknowledged++));
    async function* large() {
      for (let read = 1; read <= 10; read++) {
        lead = Math.max(lead, read - acknowledged);
        yield { name: 'large', description: '', body: 'word '.repeat(100_000) };
      }
    }
    const index = await buildIndexInWorker(large());
    expect(index.rank('word', { limit: 1 }).total).toBe(10);
    expect(lead).toBeLessThanOrEqual(2);
  });

  it('rejects and ends the worker when a read fails', async () => {
    const worker = nextWorker();
    const failure = new Error('unreadable');
    await expect(buildIndexInWorker(stream(documents, () => Promise.reject(failure)))).rejects.toBe(failure);
    expect((await worker).threadId).toBe(ENDED);
  });

  it('rejects and ends the worker when aborted during a read that never returns', async () => {
    const worker = nextWorker();
    const controller = new AbortController();
    const stuck = stream(documents, () => new Promise(() => controller.abort(new Error('closing'))));
    await expect(buildIndexInWorker(stuck, controller.signal)).rejects.toThrow('closing');
    expect((await worker).threadId).toBe(ENDED);
  });

  it('rejects a signal that has aborted already', async () => {
    await expect(buildIndexInWorker(stream(documents), AbortSignal.abort(new Error('closed')))).rejects.toThrow(
      'closed',
    );
  });

  it('rejects and closes the documents when the worker dies', async () => {
    let closed = false;
    async function* endless() {
      try {
        for (;;) yield* documents;
      } finally {
        closed = true;
      }
    }
    void nextWorker().then((worker) => worker.once('message', () => void worker.terminate()));
    await expect(buildIndexInWorker(endless())).rejects.toThrow('The index worker exited');
    await expect.poll(() => closed).toBe(true);
  });

  it('runs from the compiled files under flags that a worker cannot take', async () => {
    const script = `
      import { buildIndexInWorker } from '${new URL('../../dist/search/background.js', import.meta.url).href}';
      async function* documents() { yield { name: 'ledger', description: '', body: '' }; }
      const index = await buildIndexInWorker(documents());
      process.stdout.write(String(index.rank('ledger', { limit: 1 }).total));`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
    expect(stdout).toBe('1');
  });
});
