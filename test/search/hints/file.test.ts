import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bearer, keyFor } from '../../access/company.js';
import { skillText, tempFolder, writeFiles } from '../../support/files.js';
import { startService } from '../../support/service.js';

const inPlugin = (plugin, name, description) => ({
  [`${plugin}/.claude-plugin/plugin.json`]: JSON.stringify({ name: plugin }),
  [`${plugin}/skills/${name}/SKILL.md`]: skillText(name, { description }),
});
const SKILLS = {
  'sheets/SKILL.md': skillText('sheets', { description: 'Edits tables.' }),
  ...inPlugin('board', 'plan', 'Plans a year.'),
  ...inPlugin('garden', 'plan', 'Plans a year.'),
};

async function serve(text, settings = {}) {
  const folder = tempFolder({ 'hints.yaml': text });
  const source = { id: 'local', dir: tempFolder(SKILLS) };
  const service = await startService({ sources: [{ ...source, hints: join(folder, 'hints.yaml') }], ...settings });
  return { ...service, source, save: (next) => writeFiles(folder, { 'hints.yaml': next }) };
}

test('hints count as triggers, follow their file and outlast a bad one, and change no revision', async () => {
  const { get, names, save, logs, apply, source } = await serve('\uFEFFsheets:\r\n  - my vlookup is broken\r\n');
  expect(await names('?q=my+vlookup+is+broken&minConfidence=0.5')).toEqual(['sheets']);
  const activation = (await get('/skills/sheets')).text;

  save('sheets: [pivot]\nshetes: [sum]\n');
  await expect.poll(() => names('?q=pivot'), { timeout: 5000 }).toEqual(['sheets']);
  expect(await names('?q=vlookup')).toEqual([]);
  expect(logs.map(({ msg }) => msg)).toContainEqual(expect.stringMatching(/"shetes".*matches no skill/));

  save('sheets: [chart\n');
  await expect.poll(() => logs.at(-1).msg, { timeout: 5000 }).toMatch(/is refused.*line \d/);
  expect(await names('?q=pivot')).toEqual(['sheets']);

  await apply({ sources: [source] });
  await expect.poll(() => names('?q=pivot')).toEqual([]);
  expect((await get('/skills/sheets')).text).toBe(activation);
});

test('the hints of a hidden skill reach nobody through its identical copy', async () => {
  const access = {
    keys: ['board', 'garden'].map((id) => keyFor(id, id)),
    rules: ['board', 'garden'].map((id) => ({ groups: [id], allow: [`local/${id}:*`] })),
  };
  const { names } = await serve('board:plan: [takeover]\nplan: [calendar]\n', { access });
  expect(await names('?q=takeover', bearer('board-key'))).toEqual(['plan']);
  for (const q of ['takeover', 'takeovr', 'board']) expect(await names(`?q=${q}`, bearer('garden-key'))).toEqual([]);
  expect(await names('?q=calendar', bearer('garden-key'))).toEqual(['plan']);
});

test('a file that is missing at the start holds nothing up, and is read once it is there', async () => {
  const { names, save, catalog } = await serve(null);
  expect(await names('?q=tables')).toEqual(['sheets']);
  expect(await catalog.searcher.warnings()).toEqual([expect.stringContaining('cannot be read')]);
  save('sheets: pivot');
  await expect.poll(() => names('?q=pivot'), { timeout: 5000 }).toEqual(['sheets']);
});
