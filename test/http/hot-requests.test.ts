import { expect, test } from 'vitest';
import { OPERATOR, serveCompany, SUPPORT } from '../access/company.js';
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
  },
);

test('a request that differs in Accept or Range is no repeat', async () => {
  const { get } = await serveFiles(skillsNamed('a'));
  await get('/skills/a');
  expect((await get('/skills/a', { accept: 'text/markdown' })).text).toBe('# Steps of a');
  await get('/skills/a/resources/SKILL.md');
  expect((await get('/skills/a/resources/SKILL.md', { range: 'bytes=0-2' })).text).toBe('---');
});

test('a repeat is given neither to another audience nor after a reload', async () => {
  const { get, reload } = await serveCompany();
  const statusFor = async (headers: object) => (await get('/skills/rotate-keys', headers)).status;
  expect([await statusFor(OPERATOR), await statusFor(SUPPORT), await statusFor({})]).toEqual([200, 404, 401]);
  await reload({}, { deny: ['rotate-keys'] });
  expect(await statusFor(OPERATOR)).toBe(410);
});
