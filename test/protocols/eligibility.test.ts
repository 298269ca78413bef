import { expect, test } from 'vitest';
import { droppedBy } from '../../src/protocols/eligibility.js';
import { skillsNamed, skillText } from '../support/files.js';
import { serveFiles } from '../support/service.js';

test('says which clients drop a skill that is listed for them', async () => {
  const { catalog } = await serveFiles({
    'marked/SKILL.md': `\uFEFF${skillText('marked')}`,
    'spaced/SKILL.md': `\n${skillText('spaced')}`,
    ...skillsNamed('cased', 'folded', 'plain'),
    'cased/Notes.md': 'One.',
    'cased/notes.md': 'Two.',
    'folded/Data': 'A file.',
    'folded/data/a.md': 'In a folder.',
    'plain/Docs/a.md': 'Folders that merge lose nothing.',
    'plain/docs/b.md': '',
  });
  const messagesOf = (name: string) => catalog.reader().withSkill(name, {}, droppedBy);
  expect(await messagesOf('marked')).toEqual([expect.stringMatching(/^Codex, and the skills installer.*BOM/)]);
  expect(await messagesOf('spaced')).toEqual([expect.stringMatching(/Gemini CLI.*white space/)]);
  expect(await messagesOf('cased')).toEqual([expect.stringMatching(/"Notes.md" and "notes.md".*macOS and Windows/)]);
  expect(await messagesOf('folded')).toEqual([expect.stringContaining('"data" and "Data"')]);
  expect(await messagesOf('plain')).toEqual([]);
});
