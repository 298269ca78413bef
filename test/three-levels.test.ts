import { expect, test } from 'vitest';
import { skillText } from './support/files.js';
import { serveFiles } from './support/service.js';

const RELEASE_CHECK = {
  'release-check/SKILL.md': skillText('release-check', { description: 'Checks a release.', body: 'Count the zebras.' }),
  'release-check/references/checklist.md': '- Tagged\n',
};

test('discovery loads no instructions', async () => {
  const { get } = await serveFiles(RELEASE_CHECK);
  expect((await get('/skills')).json).toEqual({
    skills: [
      {
        name: 'release-check',
        description: 'Checks a release.',
        source: 'local',
        path: 'release-check',
        url: '/skills/release-check',
      },
    ],
    total: 1,
    next: null,
  });
  for (const query of ['include=frontmatter', 'format=prompt', 'q=zebras', 'q=zebras&format=prompt']) {
    const { text } = await get(`/skills?${query}`);
    expect(text).toContain('release-check');
    expect(text).not.toMatch(/zebra/i);
  }
});

test('activation loads the body', async () => {
  const { get } = await serveFiles(RELEASE_CHECK);
  const { json } = await get('/skills/release-check');
  expect(json).toMatchObject({ instructions: 'Count the zebras.', resources: [{ path: 'references/checklist.md' }] });
  expect((await get(json.resources[0].url)).text).toBe('- Tagged\n');
});

test('a name must match its folder', async () => {
  const { get, names } = await serveFiles({ 'folder/SKILL.md': skillText('other') });
  expect(await names()).toEqual([]);
  expect((await get('/skills/other')).status).toBe(404);
  expect((await get('/skills/folder')).json).toMatchObject({ status: 422, diagnostics: [{ code: 'name-mismatch' }] });
});

test('an invalid name is refused', async () => {
  const { get, names } = await serveFiles({ 'Bad_Name/SKILL.md': skillText('Bad_Name') });
  expect(await names()).toEqual([]);
  expect((await get('/diagnostics')).json.diagnostics).toMatchObject([{ code: 'name-invalid', path: 'Bad_Name' }]);
  expect((await get('/skills/Bad_Name')).json).toMatchObject({ status: 400, code: 'invalid_request' });
});

test('../ cannot leave a skill', async () => {
  const { get } = await serveFiles({ ...RELEASE_CHECK, 'secret.txt': 'secret' });
  for (const path of ['../secret.txt', '%2e%2e/secret.txt', '..%2fsecret.txt', 'references/../../secret.txt']) {
    expect((await get(`/skills/release-check/resources/${path}`)).json).toMatchObject({
      status: 400,
      code: 'invalid_path',
    });
  }
});
