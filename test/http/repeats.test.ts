import { expect, test } from 'vitest';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';

const OWN_TO_A_REQUEST = { date: 0, 'x-request-id': 0, requestId: 0, time: 0, ms: 0 };

test.each(['/skills', '/skills/a', '/skills/a/resources/SKILL.md'])(
  'a repeat of %s gets the same answer and the same audit line',
  async (path) => {
    const { get, logs } = await serveFiles(skillsNamed('a'));
    const [first, second] = [await get(path), await get(path)];
    expect(second.text).toBe(first.text);
    expect({ ...second.headers, ...OWN_TO_A_REQUEST }).toEqual({ ...first.headers, ...OWN_TO_A_REQUEST });
    expect(second.headers['x-request-id']).not.toBe(first.headers['x-request-id']);

    const lines = () => logs.filter(({ route }) => route).map((line) => ({ ...line, ...OWN_TO_A_REQUEST }));
    await expect.poll(lines).toHaveLength(2);
    expect(lines()[1]).toEqual(lines()[0]);
    expect((await get('/metrics')).text).toContain('skill_cache_hits_total{cache="repeats"} 1\n');
  },
);

test('a request that differs in Accept or Range is no repeat', async () => {
  const { get } = await serveFiles(skillsNamed('a'));
  await get('/skills/a');
  expect((await get('/skills/a', { accept: 'text/markdown' })).text).toBe('# Steps of a');
  await get('/skills/a/resources/SKILL.md');
  expect((await get('/skills/a/resources/SKILL.md', { range: 'bytes=0-2' })).text).toBe('---');
});
