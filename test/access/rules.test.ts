import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Rules } from '../../src/access/rules.js';
import { globMatcher } from '../../src/catalog/names/patterns.js';
import { tempFolder } from '../support/files.js';
import { runProgram } from '../support/program.js';
import { RUNS } from '../support/properties.js';
import { send } from '../support/service.js';
import { bearer, GUEST, keyFor, OPERATOR, PUBLIC_RULE, serveCompany, SUPPORT, TEAM_RULES } from './company.js';

describe('rules', () => {
  test('give a caller the union of its groups’ rules and nothing else', async () => {
    const { names } = await serveCompany({
      keys: [keyFor('guest'), keyFor('both', 'support', 'security')],
      rules: [
        { groups: ['anonymous'], allow: ['platform/release-check'] },
        { groups: ['authenticated'], allow: ['*/*-notes'] },
        { groups: ['unused', 'security'], allow: ['plat*/rotate-*'] },
        ...TEAM_RULES,
      ],
    });
    expect(await names()).toEqual(['release-check']);
    expect(await names('', GUEST)).toEqual(['release-check', 'release-notes']);
    expect(await names('', bearer('both-key'))).toEqual(['refunds', 'release-check', 'release-notes', 'rotate-keys']);
  });

  test('show an empty catalog to a good key that no rule is for', async () => {
    const { get } = await serveCompany();
    expect((await get('/skills', GUEST)).json).toEqual({ skills: [], total: 0, next: null });
  });

  test('never pair the source of one pattern with the name of another', async () => {
    const { names } = await serveCompany({
      rules: [{ groups: ['support'], allow: ['platform/refunds', 'support/release-*'] }],
    });
    expect(await names('', SUPPORT)).toEqual([]);
  });

  test('match as the same pattern would in a regular expression', () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[ab*]{0,6}$/), fc.stringMatching(/^[ab]{0,6}$/), (pattern, name) => {
        expect(globMatcher(pattern)(name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
      }),
      { ...RUNS, numRuns: RUNS.numRuns * 10 },
    );
  });

  test.each([
    ['sources on the command line', 'access: { rules: [] }', ['.'], /config file only/],
    ['a pattern with no source', "access: { rules: [{ groups: [a], allow: ['*'] }] }", [], /<source id>\/<skill name>/],
    ['a key in place of its hash', 'access: { keys: [{ id: a, sha256: skc_secret }] }', [], /64 lower-case hex/],
    ['an access section left empty', 'access:', [], /access/],
  ])('stop the start on %s', async (_what, access, args, reason) => {
    const folder = tempFolder({ 'config.yaml': `sources: [{ id: local, dir: . }]\n${access}\n` });
    const { code, stderr } = await runProgram(['serve', '--config', join(folder, 'config.yaml'), ...args]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(reason)]);
    expect(stderr).not.toContain('skc_secret');
  });
});

test.each([
  ['GET', '/sources'],
  ['POST', '/sources/platform/sync'],
  ['GET', '/metrics'],
])('%s %s is 401 without a credential, and 403 for all but an operator', async (method, path) => {
  const { url } = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES] });
  const answers = await Promise.all(
    [{}, SUPPORT, GUEST, OPERATOR].map((headers) => send(url, path, { method, headers })),
  );
  expect(answers.map(({ status, json }) => json?.code ?? status)).toEqual([
    'unauthorized',
    'forbidden',
    'forbidden',
    200,
  ]);
});

describe('what is kept for callers', () => {
  const rules = () =>
    new Rules(
      Array.from({ length: 12 }, (_, bit) => ({ groups: [`g${bit}`], allow: ['*/*', `s${bit}/*`], operator: false })),
    );
  const groupsOf = (bits: number) =>
    [...bits.toString(2)].reverse().flatMap((on, bit) => (on === '1' ? `g${bit}` : []));

  test('is shared by all who fall under the same rules, whatever other groups they have', async () => {
    const { catalog } = await serveCompany();
    const granted = rules();
    const viewFor = (...groups: string[]) => catalog.reader(granted.grantFor(groups).audience).view();
    expect(viewFor('g1', 'g2', 'sales')).toBe(viewFor('legal', 'g2', 'g1'));
    expect(viewFor('g1', 'g2')).not.toBe(viewFor('g1'));
  });

  test('is let go once thousands of other kinds of caller have come', async () => {
    const { catalog } = await serveCompany();
    const granted = rules();
    const grant = granted.grantFor(groupsOf(1));
    const view = catalog.reader(grant.audience).view();
    for (let bits = 2; bits < 4096; bits++) catalog.reader(granted.grantFor(groupsOf(bits)).audience).view();

    expect(granted.grantFor(groupsOf(1))).not.toBe(grant);
    expect(catalog.reader(grant.audience).view()).not.toBe(view);
    expect(catalog.reader(grant.audience).view().listed).toEqual(view.listed);
  });
});
