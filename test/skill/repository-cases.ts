import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { validateCatalog } from '../../src/authoring/validate.js';
import { callTool } from '../access/mcp.js';
import { tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';

// The expected values in this file are model-labelled.
const cases = JSON.parse(readFileSync(new URL('../fixtures/repository-cases.json', import.meta.url), 'utf8'));

const sourceMakers = {
  folder: (files) => ({ dir: tempFolder(files) }),
  git: (files) => ({ git: makeRepository(files).url }),
};

/** Checks what is particular to an item's kind, and gives the text in which `has` and `lacks` look. */
async function answerTo(item, service) {
  const label = JSON.stringify(item);
  if (item.get) {
    const { status, text } = await service.get(item.get);
    if (item.status) expect(status, label).toBe(item.status);
    return text;
  }
  if (item.tool) {
    const { json, text } = await callTool(service, item.tool, item.input);
    expect(json.result.isError ?? false, `${label} ${text}`).toBe(item.error ?? false);
    return text;
  }
  if (item.validate) {
    const { diagnostics } = await validateCatalog(service.catalog);
    const messages = diagnostics.filter(({ code }) => code === item.validate).map(({ message }) => message);
    expect(messages, label).not.toEqual([]);
    return messages.join('\n');
  }
  const menu = async () => (await service.get('/skills?format=prompt')).text.match(/(?<=<name>\s*)[\w-]+/g);
  expect(item.menu ? await menu() : await service.names(), label).toEqual(item.menu ?? item.listed);
  return '';
}

export function testRepositoryCases(kind: keyof typeof sourceMakers) {
  const makeSource = sourceMakers[kind];
  test.each(cases)('$id', async ({ files, source, settings, expect: items }) => {
    const service = await startService({ sources: [{ id: 'cases', ...makeSource(files), ...source }], ...settings });
    for (const item of items) {
      const text = await answerTo(item, service);
      if (item.has) expect(text).toContain(item.has);
      if (item.lacks) expect(text).not.toContain(item.lacks);
    }
  });
}
