import fc from 'fast-check';
import { expect, test } from 'vitest';
import { skillText } from '../../../../support/files.js';
import { makeRepository } from '../../../../support/git.js';
import { RUNS } from '../../../../support/properties.js';
import { serveGit } from '../../../../support/sources.js';

const good = (name, body) => skillText(name, { body });
const notUtf8 = (name) => Buffer.concat([Buffer.from(good(name, 'x'.repeat(70_000))), Buffer.from([0xff])]);
const TOO_DEEP = { [`a/${'d/'.repeat(33)}file.md`]: 'deep' };
const codesOf = async ({ get }) => (await get('/diagnostics')).json.diagnostics.map(({ code }) => code).sort();

test('a body that is not UTF-8 gets the last good version, and is never one itself', async () => {
  const repository = makeRepository({ 'a/SKILL.md': good('a', 'Good') });
  const running = await serveGit(repository.url);
  for (const [file, code] of [
    [notUtf8('a'), 'encoding'],
    ['Broken outright', 'frontmatter-missing'],
  ]) {
    repository.commit({ 'a/SKILL.md': file });
    await running.sync();
    for (const service of [running, await serveGit(repository.url)]) {
      expect((await service.get('/skills')).json.skills).toMatchObject([{ name: 'a', stale: true }]);
      expect(await codesOf(service)).toEqual([code, 'serving-last-good']);
      expect(await service.skill('a')).toMatchObject({ instructions: 'Good', stale: true });
    }
  }
});

test('a version that only activation refuses gets the last good one, for every caller and past other commits', async () => {
  const repository = makeRepository({ 'a/SKILL.md': good('a', 'Good') });
  repository.commit({ 'a/SKILL.md': good('a', 'Too deep'), ...TOO_DEEP });
  repository.commit({ 'a/SKILL.md': good('a', 'Still too deep') });
  const service = await serveGit(repository.url);
  const answers = await Promise.all([1, 2, 3].map(() => service.skill('a')));
  expect(answers).toMatchObject(Array(3).fill({ instructions: 'Good', stale: true }));

  repository.commit({ 'b/SKILL.md': good('b', 'Other') });
  await service.sync();
  expect((await service.get('/skills')).json.skills).toMatchObject([{ name: 'a', stale: true }, { name: 'b' }]);
  expect(await codesOf(service)).toEqual(['limit-exceeded', 'serving-last-good']);

  repository.commit({ 'a/d': null });
  await service.sync();
  expect(await service.skill('a')).not.toHaveProperty('stale');
});

test('with no good version before it, the refusal stands', async () => {
  const service = await serveGit(makeRepository({ 'a/SKILL.md': good('a', 'Too deep'), ...TOO_DEEP }).url);
  expect(await service.skill('a')).toMatchObject({ status: 422, diagnostics: [{ code: 'limit-exceeded' }] });
});

test('after any commits, a running replica has the same skills, stand-ins and versions as a new one', async () => {
  const names = ['a', 'b'];
  const folder = fc.constantFrom('x/skills', 'y/skills');
  const change = fc.record({
    kind: fc.constantFrom('edit', 'edit', 'break', 'garble', 'move', 'delete', 'share', 'manifest', 'rewind'),
    name: fc.constantFrom(...names),
    from: folder,
    to: folder,
    mark: fc.nat(2),
  });
  const stateOf = async ({ get, skill }) => {
    const { skills } = (await get('/skills')).json;
    const details = skills.map(async ({ name }) => [await skill(name), (await get(`/skills/${name}/versions`)).json]);
    return [skills, await Promise.all(details), (await get('/diagnostics')).json];
  };

  const property = fc.asyncProperty(fc.array(change, { minLength: 8, maxLength: 12 }), async (changes) => {
    const repository = makeRepository(
      Object.fromEntries(names.map((name) => [`x/skills/${name}/SKILL.md`, good(name)])),
    );
    const source = { share: ['*/SALT.md'] };
    const running = await serveGit(repository.url, source);
    for (const { kind, name, from, to, mark } of changes) {
      const file = `${from}/${name}/SKILL.md`;
      const pluginName = from[0];
      if (kind === 'rewind') repository.git('reset', '--hard', repository.git('rev-list', '-2', 'HEAD').slice(-40));
      repository.commit(
        {
          edit: { [file]: good(name, `Edit ${mark}`) },
          break: { [file]: `Broken ${mark}` },
          garble: { [file]: notUtf8(name) },
          move: { [file]: null, [`${to}/${name}/SKILL.md`]: good(name, `Edit ${mark}`) },
          delete: { [file]: null },
          share: { [`${pluginName}/SALT.md`]: `Salt ${mark}` },
          manifest: { [`${pluginName}/.claude-plugin/plugin.json`]: mark ? `{"name":"${pluginName}"}` : null },
        }[kind],
      );
      if (mark === 0) continue;
      await running.sync();
      await stateOf(running);
    }
    await running.sync();
    const fresh = await serveGit(repository.url, source);
    expect(await stateOf(running)).toEqual(await stateOf(fresh));
    await Promise.all([running.stop(), fresh.stop()]);
  });
  await fc.assert(property, { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 60) });
});
