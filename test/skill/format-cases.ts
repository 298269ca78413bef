import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';

// The expected values in this file are model-labelled.
const cases = JSON.parse(readFileSync(new URL('../fixtures/format-cases.json', import.meta.url), 'utf8'));

const sourceMakers = {
  folder: ({ files, root = '' }) => ({ dir: join(tempFolder(files), root) }),
  git: ({ files, root }) => ({ git: makeRepository(files).url, path: root }),
};

async function observe(source, lenientNames) {
  const service = await startService({ sources: [{ id: 'cases', ...source }], lenientNames });
  const catalog = await service.names();
  const skills = await Promise.all(catalog.map(async (name) => (await service.get(`/skills/${name}`)).json));
  const diagnostics = [
    ...(await service.get('/diagnostics')).json.diagnostics,
    ...skills.flatMap((skill) => skill.diagnostics),
  ];
  const report =
    ['error', 'warning', 'info'].find((level) => diagnostics.some((found) => found.level === level)) ?? 'none';
  return { service, catalog, skills, report, codes: [...new Set(diagnostics.map(({ code }) => code))].sort() };
}

export function testFormatCases(kind: keyof typeof sourceMakers) {
  const makeSource = sourceMakers[kind];
  test.each(cases)('$id', async (sample) => {
    const {
      served,
      name,
      catalog,
      report,
      codes,
      frontmatter = {},
      resources,
      withLenientNames,
      ...fields
    } = sample.expect;
    const source = makeSource(sample);
    const seen = await observe(source, false);
    expect(seen).toMatchObject({ catalog: catalog.toSorted(), report, codes: codes.toSorted() });

    if (served) {
      const skill = seen.skills.find((found) => found.name === name);
      expect(skill).toMatchObject({ ...fields, frontmatter });
      if (resources) expect(skill.resources.map(({ path }) => path).sort()).toEqual(resources.toSorted());
      for (const { url, size } of skill.resources)
        expect(await seen.service.get(url)).toMatchObject({ status: 200, bytes: { length: size } });
    }
    if (withLenientNames) {
      expect(await observe(source, true)).toMatchObject({
        report: withLenientNames.report,
        catalog: withLenientNames.catalog ?? [withLenientNames.name],
      });
    }
  });
}
