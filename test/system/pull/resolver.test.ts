import { renameSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { pluginSkill } from '../../catalog/support.js';
import { proxyTo } from '../../client/proxy.js';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../support/files.js';
import { startService } from '../../support/service.js';
import { failure, FILES, LOCK, makeSource, pulled, setUp } from '../../pull/project.js';

const linking = (name: string, ...others: string[]) => ({
  [`${name}/SKILL.md`]: skillText(name, { body: others.map((other) => `Read [it](../${other}/SKILL.md).`).join('\n') }),
});
const SELECTIONS = [[[]], [['one', 'two']]];

describe('a locked skill', () => {
  it.each([[[]], [['plan']]])('stays with its plugin when another takes its name, once, under %j', async (args) => {
    const { pull, change, read, folders } = await pulled({ args, kind: 'git', files: pluginSkill('growth', 'plan') });
    await change(pluginSkill('aaa', 'plan'));
    expect(await pull()).toMatchObject(failure(0, /^Kept plan as growth:plan/));
    expect([folders(), read('skills/plan/SKILL.md')]).toEqual([['plan'], expect.stringContaining('growth plan')]);
    await pull('--add', 'plan', '--source', 'team');
    expect(read('skills/plan/SKILL.md')).toContain('aaa plan');
  });

  it('is not taken for deleted while the server has not loaded its source', async () => {
    const { pull, tree } = await pulled();
    const before = tree();
    const cold = await startService({ sources: [{ id: 'team', dir: `${tempFolder()}/missing`, optional: true }] });
    expect(await pull(cold.url)).toMatchObject(failure(1, 'has not loaded the source "team"'));
    expect(tree()).toEqual(before);
  });

  it.each(SELECTIONS)('is kept while a typo has it refused, under the selection %j', async (args) => {
    const { pull, change, read, lock } = await pulled({ args });
    const locked = lock().skills.one;
    for (const typo of ['---\nname: [one\n---\n', skillText('onee')]) {
      await change({ 'one/SKILL.md': typo, 'two/more.md': typo });
      expect(await pull()).toMatchObject(failure(0, /^Kept one as it is locked.*refused/));
      expect([read('skills/one/SKILL.md'), lock().skills.one]).toEqual([FILES['one/SKILL.md'], locked]);
      expect(read('skills/two/more.md')).toBe(typo);
    }
  });

  it.each(SELECTIONS)('keeps its source when an earlier one gains its name, under %j', async (args) => {
    const other = makeSource('other', skillsNamed('unrelated'));
    const { pull, change, read, lock } = await pulled({ args, earlier: [other] });
    await change({ 'one/SKILL.md': skillText('one', { body: 'Another team’s' }) }, other);
    await change({ 'one/notes.md': 'New' });
    const { code, stderr } = await pull();
    expect([code, lock().skills.one.source, read('skills/one/notes.md')]).toEqual([0, 'team', 'New']);

    const advice = /To switch, pull with: (.*)/.exec(stderr)[1];
    expect((await pull(...advice.split(' '))).stdout).toMatch(/^replaced one \(other/);
    expect([(await pull()).stderr, lock().skills.one.source, 'two' in lock().skills]).toEqual(['', 'other', true]);
  });

  it('follows its name to another source once its own has none, and says so', async () => {
    const other = makeSource('other', skillsNamed('unrelated'));
    const { pull, change } = await pulled({ earlier: [other] });
    await change(skillsNamed('one'), other);
    await change({ one: null });
    expect((await pull()).stdout).toMatch(/^replaced one \(other, \w+\), which came from another source/);
  });

  it('that was named and is retired stays, and stops no other', async () => {
    const { pull, change, read, lock, cwd, folders } = await pulled({ args: ['one', 'two'] });
    await change({ two: null, 'one/notes.md': 'New' });
    expect(await pull()).toMatchObject(failure(1, /Cannot get two .* take it out of "selection"/));
    expect([read('skills/one/notes.md'), folders()]).toEqual(['New', ['one', 'two']]);
    writeFiles(cwd, { [LOCK]: JSON.stringify({ ...lock(), selection: { names: ['one'] } }) });
    expect([(await pull()).code, folders()]).toEqual([0, ['one']]);
  });
});

describe('against a replica that is behind the lock, pull', () => {
  async function aheadOfReplica(args = []) {
    const project = await pulled({ kind: 'git', args });
    const behind = await startService(project.config);
    await project.change({ 'one/notes.md': 'New', three: null, ...skillsNamed('four') });
    await project.pull();
    return { ...project, behind, before: project.tree() };
  }

  it.each(SELECTIONS)('changes nothing under %j, even if every other request reaches one that is not', async (args) => {
    const { pullWith, behind, before, tree, service } = await aheadOfReplica(args);
    const roundRobin = await proxyTo(service.url, async (response, count, _answer, { url }) => {
      if (count % 2 === 0) return false;
      const { status, headers, bytes } = await behind.get(url);
      return response.writeHead(status, headers).end(bytes);
    });
    expect(await pullWith({ SKILL_CATALOG_URL: roundRobin.url })).toMatchObject({ code: 0, stderr: '' });
    expect(tree()).toEqual(before);
  });

  it('fails if the replica cannot catch up', async () => {
    const { pullWith, behind, before, tree, team } = await aheadOfReplica();
    renameSync(team.repository.folder, `${team.repository.folder}.away`);
    const impatient = await proxyTo(
      behind.url,
      (_response, _count, { headers }) => void (headers['retry-after'] = '0'),
    );
    expect([(await pullWith({ SKILL_CATALOG_URL: impatient.url })).code, tree()]).toEqual([1, before]);
  });

  it('still follows a revert and a hold', async () => {
    const { pull, change, configure, lock, read } = await pulled({ kind: 'git' });
    const notesAfter = async (step: Promise<unknown>) => (await step, await pull(), read('skills/one/notes.md'));
    expect(await notesAfter(change({ 'one/notes.md': 'New' }))).toBe('New');
    const { revision } = lock().skills.one;
    expect(await notesAfter(change({ 'one/notes.md': 'Notes' }))).toBe('Notes');
    expect(await notesAfter(configure({ hold: [{ name: 'one', source: 'team', revision }] }))).toBe('New');
  });
});

describe('a skill that is pulled by name', () => {
  const files = { ...FILES, ...linking('top', 'middle'), ...linking('middle', 'top', 'two') };

  it('brings all that it links to, until it no longer does', async () => {
    const { pull, url, change, folders, lock, proxy } = await setUp({ files });
    const { stdout } = await pull(url, 'top', '--to', 'skills');
    expect(stdout).toMatch(/middle .*, since top links to it\n.*\n.*two .*, since middle links to it/);
    expect([lock().selection.names, Object.keys(lock().skills)]).toEqual([['top'], folders()]);
    expect(folders()).toEqual(['middle', 'top', 'two']);
    proxy.seen.length = 0;
    expect([(await pull()).stdout, proxy.seen.length]).toEqual([expect.stringContaining('3 unchanged'), 1]);

    await change(linking('middle'));
    await pull();
    expect(folders()).toEqual(['middle', 'top']);
  });

  it.each(['top', 'middle'])('keeps them all while %s is refused', async (name) => {
    const { pull, change, folders } = await pulled({ files, args: ['top'] });
    await change({ [`${name}/SKILL.md`]: '---\nname: [\n---\n' });
    expect([await pull(), folders()]).toMatchObject([failure(0, `Kept ${name}`), ['middle', 'top', 'two']]);
  });

  it('costs no other skill if the name is mistyped, and is not recorded', async () => {
    const { pull, url, folders, lock } = await setUp();
    expect(await pull(url, 'one', 'twoo', '--to', 'skills')).toMatchObject(failure(1, 'Did you mean two'));
    expect((await pull('three', 'onee')).code).toBe(1);
    expect([folders(), lock().selection]).toEqual([['one', 'three'], { names: ['one', 'three'] }]);
  });
});

describe('pull --add', () => {
  it('starts a selection, adds to it, and leaves the whole catalog whole', async () => {
    const { pull, url, folders, lock } = await setUp();
    await pull(url, '--add', 'one', '--to', 'skills');
    await pull(url, '--add', 'two', '--to', 'skills');
    expect([folders(), lock().selection, lock().lockVersion]).toEqual([['one', 'two'], { names: ['one', 'two'] }, 1]);
    await pull(url);
    expect([(await pull('--add', 'two')).code, (await pull('--add', 'twoo')).code]).toEqual([0, 1]);
    expect([folders(), lock().selection]).toEqual([['one', 'three', 'two'], {}]);
  });

  it.each([
    [
      ['--collection', 'few'],
      ['three', 'two'],
    ],
    [['two', '--source', 'team'], ['two']],
    [[], ['one', 'three', 'two']],
  ])('reaches outside the selection %j, and later pulls keep to that', async (args, before) => {
    const preview = makeSource('preview', skillsNamed('draft'));
    preview.entry.unlisted = true;
    const settings = { collections: [{ id: 'few', skills: ['team/t*'] }] };
    const { pull, url, folders, change, read } = await pulled({ args, settings, earlier: [preview] });
    expect((await pull(url, '--add', 'draft', '--source', 'preview', '--to', 'skills')).code).toBe(0);
    await change({ 'draft/more.md': 'More' }, preview);
    expect(await pull()).toMatchObject({ code: 0, stderr: '' });
    expect([folders(), read('skills/draft/more.md')]).toEqual([['draft', ...before], 'More']);
  });
});
