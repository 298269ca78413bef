import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Callers } from '../../../src/access/callers.js';
import { keyWarnings } from '../../../src/access/keys.js';
import { accessSchema } from '../../../src/config/access-schema.js';
import { sha256, skillsNamed, tempFolder } from '../../support/files.js';
import { runProgram, startProgram } from '../../support/program.js';
import { RUNS } from '../../support/properties.js';
import { send } from '../../support/service.js';
import { basic, bearer, keyFor, lineOf, PUBLIC_RULE, serveCompany, SUPPORT, TEAM_RULES } from '../../access/company.js';

describe('a key', () => {
  test('is accepted as Bearer in any letter case, and as the password of Basic under any user', async () => {
    const { names } = await serveCompany();
    for (const headers of [
      SUPPORT,
      { authorization: 'bEARER   support-agent-key' },
      basic('anyone:support-agent-key'),
      basic(':support-agent-key'),
    ])
      expect(await names('', headers)).toEqual(['refunds']);
  });

  test('may hold a colon and letters beyond ASCII when sent as Basic', async () => {
    const { names } = await serveCompany({ keys: [keyFor('clé:1', 'support')] });
    expect(await names('', basic('anyone:clé:1-key'))).toEqual(['refunds']);
  });

  test('shares its id with its successor while it is being replaced', async () => {
    const old = keyFor('support-agent', 'support');
    const { get, logs } = await serveCompany({ keys: [old, { ...old, sha256: sha256('next') }] });
    for (const key of ['support-agent-key', 'next']) {
      const line = await lineOf(logs, await get('/skills', bearer(key)));
      expect(line).toMatchObject({ status: 200, caller: 'support-agent', key: sha256(key).slice(0, 8) });
    }
  });
});

describe('a key that expires', () => {
  test.each([
    ['2030-01-31', '2030-02-01T00:00:00Z'],
    ['2030-01-31T18:00:00Z', '2030-01-31T18:00:00Z'],
    ['2030-01-31 18:00 +08:00', '2030-01-31T10:00:00Z'],
  ])('with %s works until %s, even when its header is remembered', async (expires, end) => {
    const { get, logs } = await serveCompany({ keys: [{ ...keyFor('support-agent', 'support'), expires }] });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(end) - 1 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await get('/skills', SUPPORT)).status).toBe(200);

    vi.setSystemTime(end);
    const answer = await get('/skills', SUPPORT);
    expect([answer.status, answer.json.detail]).toEqual([401, expect.stringContaining('expired')]);
    expect(await lineOf(logs, answer)).toMatchObject({ caller: 'support-agent', key: expect.any(String) });
  });

  test('is warned of for two weeks before, and from then on', () => {
    const days = { gone: '2030-01-01', soon: '2030-01-20', later: '2030-03-01', never: undefined };
    const keys = Object.entries(days).map(([id, expires]) => ({ ...keyFor(id), expires }));
    expect(keyWarnings(accessSchema.parse({ keys }), Date.parse('2030-01-10'))).toEqual([
      expect.stringMatching(/"gone" \(\w{8}\) expired after 2030-01-01T23:59:59Z/),
      expect.stringMatching(/"soon" \(\w{8}\) expires after 2030-01-20T23:59:59Z/),
    ]);
  });
});

describe('a bad credential', () => {
  test('is 401 and never anonymous', async () => {
    const { get } = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES] });
    expect((await get('/skills')).status).toBe(200);
    for (const headers of [
      bearer('wrong'),
      bearer('SUPPORT-AGENT-KEY'),
      bearer(sha256('support-agent-key')),
      basic('support-agent-key'),
      basic('support-agent-key:'),
      { authorization: 'Basic !!!' },
      { authorization: 'Token support-agent-key' },
      { authorization: 'support-agent-key' },
      { authorization: 'Bearer' },
      { authorization: '' },
    ]) {
      const answer = await get('/skills', headers);
      expect([answer.status, answer.json.code], headers.authorization).toEqual([401, 'unauthorized']);
      expect(answer.headers['www-authenticate']).toBe('Bearer realm="skill-catalog", error="invalid_token"');
    }
  });

  test('is any header that holds no key, even if the empty key is configured', async () => {
    const callers = await Callers.of({ keys: [{ id: 'unset', sha256: sha256(''), groups: [] }], rules: [] }, {});
    const header = fc.tuple(fc.constantFrom('', 'Bearer ', 'Basic '), fc.oneof(fc.string(), fc.base64String()));
    fc.assert(
      fc.property(header, (parts) => void expect(() => callers.identify(parts.join(''))).toThrow(/not valid/)),
      RUNS,
    );
  });
});

describe('no credential', () => {
  test('is 401 with a challenge when no rule is for anonymous', async () => {
    const answer = await (await serveCompany()).get('/skills');
    expect(answer.status).toBe(401);
    expect(answer.headers).toMatchObject({
      'www-authenticate': 'Bearer realm="skill-catalog"',
      'content-type': 'application/problem+json',
      'cache-control': 'no-store',
    });
  });

  test('makes a browser ask for the key', async () => {
    const answer = await (await serveCompany()).get('/', { accept: 'text/html' });
    expect(answer.headers['www-authenticate']).toMatch(/^Basic realm=/);
  });
});

describe('the key command', () => {
  const keyIn = (stdout: string) => /^skc_[\w-]{43}$/m.exec(stdout)![0];

  test('prints a key and an entry that work when pasted into a config file', async () => {
    const expiry = ['--expires', '2999-01-31T18:00:00+01:00'];
    const { code, stdout } = await runProgram(['key', '007', '--group', 'other', '--group', 'Help: "Desk"', ...expiry]);
    const entry = /^- .*$/m.exec(stdout)![0];
    const folder = tempFolder({
      ...skillsNamed('refunds'),
      'config.yaml': [
        'sources: [{ id: local, dir: . }]',
        'access:',
        `  rules: [{ groups: ['Help: "Desk"'], allow: ['*/*'] }]`,
        '  keys:',
        `    ${entry}`,
      ].join('\n'),
    });
    const { url, logs } = await startProgram(['--config', join(folder, 'config.yaml')]);

    expect([code, entry]).toEqual([0, expect.stringContaining(expiry[1])]);
    expect(entry).not.toContain(keyIn(stdout));
    expect((await send(url, '/skills/refunds', { headers: bearer(keyIn(stdout)) })).status).toBe(200);
    await expect.poll(() => logs().at(-1).caller).toBe('007');
  });

  test('makes another key each time', async () => {
    const [first, second] = await Promise.all([runProgram(['key', 'ci']), runProgram(['key', 'ci'])]);
    expect(keyIn(first.stdout)).not.toBe(keyIn(second.stdout));
  });

  test.each([
    [['two words'], /id/],
    [['anonymous'], /without a credential/],
    [['ci', '--group', ''], /group/],
    [['ci', '--expires', '2999-01-31T18:00'], /zone/],
    [['ci', '--expires', '2020-01-31'], /passed/],
  ])('refuses %j and prints no key', async (args, reason) => {
    expect(await runProgram(['key', ...args])).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(reason) });
  });
});
