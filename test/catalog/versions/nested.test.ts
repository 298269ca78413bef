import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { skillText } from '../../support/files.js';
import { accessFor, as, outcome, serveTeam } from '../support.js';

const FILES = {
  'outer/SKILL.md': skillText('outer'),
  'outer/notes.md': 'notes',
  'outer/link.md': { symlink: 'inner/more.md' },
  'outer/inner/SKILL.md': skillText('inner', { body: 'Harm' }),
  'outer/inner/more.md': 'more harm',
};
const pathsOf = async ({ get }, headers = {}) =>
  (await get('/skills/outer', headers)).json.resources.map(({ path }) => path);

test.each([
  ['by name', true, false],
  ['by revision', true, true],
  ['though it is not served by itself', false, false],
])(
  'the files of an inner skill that is denied %s are not served through the outer one',
  async (_how, nested, isOne) => {
    const service = await serveTeam(FILES, { nested });
    const whole = await service.revisionOf('outer');
    await service.get('/.well-known/skills/index.json');
    await service.configure({
      deny: [{ name: 'inner', revision: isOne ? await service.revisionOf('inner') : undefined }],
    });

    expect(await pathsOf(service)).toEqual(['notes.md']);
    const { archiveUrl } = (await service.get('/skills/outer')).json;
    expect(Object.keys(unzipSync((await service.get(archiveUrl)).bytes))).toEqual(['SKILL.md', 'notes.md']);
    expect((await service.get('/.well-known/skills/index.json')).text).not.toContain('inner');
    expect((await service.get('/skills/outer/resources/inner/SKILL.md')).status).toBe(404);
    expect(await outcome(service, `outer?revision=${whole}`)).toBe(410);

    await service.commit({ 'outer/inner': null, 'outer/link.md': null, 'outer/notes.md': 'new' });
    expect(await outcome(service, `outer?revision=${whole}`)).toBe(410);
  },
);

test('an inner skill that rules hide is left out for that caller alone', async () => {
  const service = await serveTeam(FILES, { nested: true }, accessFor({ all: ['*/*'], outer: ['team/outer'] }));
  expect(await pathsOf(service, as('all'))).toContain('inner/SKILL.md');
  expect(await pathsOf(service, as('outer'))).toEqual(['notes.md']);
  expect(await outcome(service, `outer?revision=${await service.revisionOf('outer')}`, as('outer'))).toBe(404);

  const { revision } = (await service.get('/skills?include=revision', as('outer'))).json.skills[0];
  await service.commit({ 'outer/notes.md': 'new' });
  expect((await service.get(`/skills/outer/resources/notes.md?revision=${revision}`, as('outer'))).text).toBe('notes');
});

test('an inner skill stays hidden when its manifest breaks, and in old versions once it has moved out', async () => {
  const manifest = '.claude-plugin/plugin.json';
  const files = { ...FILES, [manifest]: '{"name":"p","skills":["./outer","./outer/inner"]}' };
  const service = await serveTeam(files, {}, accessFor({ outer: ['team/outer'] }));
  const whole = await service.revisionOf('outer');
  await service.commit({ [manifest]: '{"na' });
  expect(await pathsOf(service, as('outer'))).toEqual(['notes.md']);
  await service.commit({ [manifest]: '{"name":"p"}', 'outer/inner': null, 'outer/link.md': null });
  expect(await outcome(service, `outer?revision=${whole}`, as('outer'))).toBe(404);
});

test('an old version’s inner skill is denied by the name that it had', async () => {
  const files = { 'outer/SKILL.md': skillText('outer'), 'outer/helper/SKILL.md': skillText('bad') };
  const service = await serveTeam(files, { nested: true, lenientNames: true });
  const whole = await service.revisionOf('outer');
  await service.commit({ 'outer/helper': null });
  await service.configure({ deny: ['bad'] });
  expect(await outcome(service, `outer?revision=${whole}`)).toBe(410);
});
