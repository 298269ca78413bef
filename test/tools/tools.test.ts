import { describe, expect, it } from 'vitest';
import { createClient, skillTools } from '../../src/client/index.js';
import { manyFiles, PICTURE } from '../protocols/awkward-skills.js';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { serveFiles, startService } from '../support/service.js';
import { serveKind } from '../support/sources.js';
import { CALLERS, overClient } from './callers.js';

const GUIDED = { ...skillsNamed('guided', 'sibling'), 'guided/references/guide.md': 'Guide', 'sibling/a.md': 'Theirs' };

describe.each(CALLERS)('the tools over %s', (_, toolsOf) => {
  const toolsFor = async (files) => toolsOf(await serveFiles({ ...GUIDED, ...files }));

  it('offer the best ten skills that a model may use', async () => {
    const { search } = await toolsFor({
      ...skillsNamed(...Array.from({ length: 12 }, (_, index) => `deploy-${index}`)),
      'deploy/SKILL.md': skillText('deploy', { extra: 'disable-model-invocation: true' }),
      'wordy/SKILL.md': skillText('wordy', { description: 'verbose '.repeat(7000) }),
    });
    expect((await search({ query: 'deploy' })).match(/<name>\ndeploy.*/g)).toEqual(
      Array(10).fill(expect.stringMatching(/deploy-\d/)),
    );
    expect(await search({ query: 'xylophone' })).toMatch(/^No skill matches/);
    expect(await search({ query: 'guided '.repeat(9000) })).toContain('<name>\nguided');
    expect((await search({ query: 'verbose' })).length).toBeLessThan(3500);
  });

  it('take names and empty arguments as models write them', async () => {
    const service = await serveFiles(GUIDED);
    const text = (await service.get('/skills/guided?format=prompt')).text.replace(
      ' /skills/',
      ` ${service.url}/skills/`,
    );
    for (const name of [
      'guided',
      'plugin:guided',
      '/guided',
      ' Guided ',
      '/skills/guided',
      `${service.url}/skills/guided`,
    ])
      expect(await toolsOf(service).activate({ name, source: null, revision: '' })).toBe(text);
  });

  it('follow links as skills write them', async () => {
    const { read } = await toolsFor({ 'guided/C#': 'Sharp', 'guided/C': 'Plain', 'guided/my notes.md': 'Notes' });
    for (const path of ['./references/guide.md', 'references/guide.md#part', 'references\\guide.md'])
      expect(await read(path)).toBe('Guide');
    expect(await read('../guided/references/../references/guide.md')).toBe('Guide');
    expect(await read('C#')).toBe('Sharp');
    expect(await read('my%20notes.md#top')).toBe('Notes');
    expect(await read('../sibling/a.md#top')).toBe('Theirs');
  });

  it('give the only file that differs in letter case, with its real name', async () => {
    const { read } = await toolsFor({ 'guided/forms.md': 'Forms', 'guided/Twin.md': '', 'guided/twin.md': '' });
    expect(await read('./FORMS.md#top')).toBe('[The file’s real name is forms.md]\nForms');
    expect(await read('../sibling/A.md')).toMatch(/a\.md\]\nTheirs$/);
    expect(await read('TWIN.md')).toMatch(/^Error \(resource_not_found\)/);
  });

  it('follow links as reference files write them, with another skill first', async () => {
    const { read } = await toolsFor({
      'guided/scripts/run.sh': 'Run',
      'guided/sibling/a.md': 'Ours',
      'guided/sibling/b.md': 'Only ours',
      'guided/references/api/calls.md': 'Calls',
      'guided/C': 'Plain',
    });
    for (const path of ['../scripts/run.sh', '../../scripts/run.sh#L1']) expect(await read(path)).toBe('Run');
    expect(await read('../SKILL.md')).toContain('name: guided');
    expect(await read('../../sibling/SKILL.md')).toContain('name: sibling');
    expect(await read('../sibling/a.md')).toBe('Theirs');
    expect(await read('../sibling/b.md')).toBe('Only ours');
    expect(await read('../api/calls.md')).toContain('Did you mean: references/api/calls.md');
    for (const end of ['#input/output', '?plain=1', '?plain=1#L2'])
      expect(await read(`references/guide.md${end}`)).toBe('Guide');
    expect(await read('C#/gone.md')).toContain('resource_not_found');
  });

  it('say what to do next after a failure', async () => {
    const { activate, read } = await toolsFor({ 'outside.txt': 'secret', 'guided/.env': 'secret' });
    expect(await activate({ name: 'guidd' })).toMatch(/Did you mean: guided\n.*search_skills/);
    expect(await activate({ name: 7 })).toMatch(/invalid_request.*name: /);
    expect(await read('Guide.md#part')).toContain('Did you mean: references/guide.md');
    expect(await read('../../etc/passwd')).toMatch(/^Error \(skill_not_found\).*"guided" has no file/);
    expect(await read('SKILL.md', { offset: -1 })).toMatch(/invalid_request.*offset: /);
    for (const path of ['../outside.txt', '../../outside.txt', '%2e%2e/outside.txt', '.env', 'a\0b', '\ud800'])
      expect(await read(path)).toMatch(/^Error \((invalid_path|resource_not_found)\)/);
  });

  it('give a long file in parts that add up to it, and find lines in it', async () => {
    const text = Array.from({ length: 9000 }, (_, index) => `Row ${index + 1} 😀`).join('\n');
    const { read } = await toolsFor({ 'guided/rows.txt': text });
    const parts = [];
    for (let offset = '0'; offset !== undefined;) {
      const [part, note] = (await read('rows.txt', { offset })).split('\n\n[There is more');
      parts.push(part);
      offset = note?.match(/offset (\d+)/)[1];
    }
    expect(Math.max(...parts.map(({ length }) => length))).toBe(32_000);
    expect(parts.join('')).toBe(text);
    expect(await read('rows.txt', { find: 'row 8999' })).toBe('8999: Row 8999 😀');
    expect(await read('rows.txt', { offset: 10 ** 9 })).toContain(`only ${text.length} characters`);
  });

  it('find a word in a file that is one line of five million characters', async () => {
    const { read } = await toolsFor({ 'guided/big.json': `${'x'.repeat(5e6)}needle${'y'.repeat(9000)}` });
    const found = await read('big.json', { find: 'needle' });
    expect(found.length).toBeLessThan(5000);
    const offset = Number(/^1 \(the part at offset (\d+)\): x*needle/.exec(found)[1]);
    expect(await read('big.json', { offset })).toContain('needle');
  });

  it('list folders, however many files they hold', async () => {
    const { activate, read } = await toolsFor(manyFiles('guided', 1800));
    expect(await activate({ name: 'guided' })).toContain('1700 more files');
    expect(await read('.')).toBe('SKILL.md\ndata/ (1799 files)\nreferences/ (1 file)');
    expect(await read('./references/')).toBe('references/guide.md (5 bytes)');
    expect(await read('data')).toMatch(/offset 32000 to go on\.\]$/);
  });

  it('read a Windows file like a clean one, and describe what is not UTF-8 text', async () => {
    const { read } = await toolsFor({
      'guided/windows.md': '\uFEFFone\r\ntwo\r\n',
      'guided/empty.md': '',
      'guided/picture.png': PICTURE,
      'guided/latin-1.txt': Buffer.from('café', 'latin1'),
    });
    expect(await read('windows.md')).toBe('one\ntwo\n');
    expect(await read('empty.md')).toBe('[The file is empty.]');
    expect(await read('picture.png')).toMatch(
      /image\/png, 8 bytes.* http:\/\/[\d.:]+\/skills\/guided\/resources\/picture\.png\?source/,
    );
    expect(await read('latin-1.txt')).toContain('not UTF-8');
  });

  it('look a sibling up in the linking skill’s own source first', async () => {
    const preview = { ...skillsNamed('guided', 'sibling', 'draft'), 'sibling/a.md': 'Preview', 'draft/a.md': 'Draft' };
    const sources = [
      { id: 'main', dir: tempFolder({ ...GUIDED, ...skillsNamed('settled'), 'sibling/live.md': 'Live' }) },
      { id: 'preview', dir: tempFolder(preview), unlisted: true },
    ];
    const { read } = toolsOf(await startService({ sources }));
    expect(await read('../sibling/a.md', { source: 'preview', revision: '0'.repeat(64) })).toBe('Preview');
    expect(await read('../sibling/a.md', { source: 'preview' })).toBe('Preview');
    expect(await read('../sibling/a.md')).toBe('Theirs');
    expect(await read('../sibling/live.md', { source: 'preview' })).toContain('resource_not_found');
    expect(await read('../settled/SKILL.md', { source: 'preview' })).toContain('name: settled');
    expect(await read('../draft/a.md', { source: 'preview' })).toBe('Draft');
    expect(await read('../draft/a.md')).toContain('skill_not_found');
    expect(await read('a.md', { name: '/skills/draft?source=preview' })).toBe('Draft');
  });
});

describe('one set of skillTools', () => {
  const NEWER = { 'guided/references/guide.md': 'Newer guide', 'guided/added.md': 'Added' };

  it('reads at the revision that it activated, until it activates again', async () => {
    const service = await serveKind('git', { team: GUIDED });
    const { activate, read } = overClient(service);
    await activate({ name: 'guided' });
    await service.change('team', NEWER);
    expect(await read('references/guide.md')).toBe('Guide');
    expect(await read('references/guide.md', { source: 'team' })).toBe('Guide');
    expect(await read('../references/guide.md')).toBe('Guide');
    expect(await read('.')).not.toContain('added.md');
    expect(await overClient(service).read('references/guide.md')).toBe('Newer guide');
    await activate({ name: 'guided' });
    expect(await read('references/guide.md')).toBe('Newer guide');
  });

  it('tells the model to activate again once that revision is gone', async () => {
    const service = await serveKind('folder', { team: GUIDED });
    const { activate, read } = overClient(service);
    await activate({ name: 'guided' });
    await service.change('team', NEWER);
    for (const path of ['references/guide.md', '.']) expect(await read(path)).toMatch(/activate again.*activate_skill/);
  });

  it('rejects, and gives the model nothing, when the host aborts', async () => {
    const [search] = skillTools(createClient({ baseUrl: (await serveFiles(GUIDED)).url }));
    const abortSignal = AbortSignal.abort();
    await expect(search.execute({ query: 'guided' }, { abortSignal })).rejects.toBe(abortSignal.reason);
  });
});
