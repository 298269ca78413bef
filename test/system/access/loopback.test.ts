import { expect, test } from 'vitest';
import { isLoopback } from '../../../src/access/loopback.js';
import { skillsNamed, tempFolder } from '../../support/files.js';
import { runProgram, startProgram } from '../../support/program.js';
import { send, serveFiles } from '../../support/service.js';
import { serveCompany, SUPPORT } from '../../access/company.js';

const FOREIGN = { host: 'skills.example.com' };

test('loopback is 127.0.0.0/8, ::1 and localhost, and nothing that resembles them', () => {
  const inside = [
    '127.0.0.1',
    '127.9.8.7',
    '::1',
    '[::1]',
    '::ffff:127.0.0.1',
    'LocalHost',
    'localhost.',
    'a.localhost',
  ];
  const outside = ['0.0.0.0', '::', '', '192.0.2.1', '127.0.0.1.example.com', 'localhost.example.com', 'notlocalhost'];
  expect([...inside, ...outside].filter(isLoopback)).toEqual(inside);
});

test.each(['0.0.0.0', '::'])('without access the server refuses to start on %s, and says what to do', async (host) => {
  const { code, stderr } = await runProgram(['serve', tempFolder(), '--host', host, '--port', '0']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--allow-unauthenticated')]);
});

test('without access a Host that is not loopback gets 403, which says what to do', async () => {
  const { get } = await serveFiles(skillsNamed('refunds'));
  for (const host of ['localhost', 'localhost:8080', '127.0.0.1:1', '[::1]', '[::1]:8080'])
    expect((await get('/skills', { host })).status, host).toBe(200);
  for (const host of [FOREIGN.host, FOREIGN.host, '127.0.0.1.example.com:8080', 'localhost:80@example.com']) {
    const { status, json } = await get('/skills', { host });
    expect([status, json.code, json.detail]).toEqual([
      403,
      'forbidden',
      expect.stringContaining('--allow-unauthenticated'),
    ]);
  }
});

test.each([
  ['the flag', ['--allow-unauthenticated'], {}],
  ['its variable', [], { SKILL_CATALOG_ALLOW_UNAUTHENTICATED: 'true' }],
])('%s lets everyone do everything under any Host', async (_what, flags, env) => {
  const { url } = await startProgram([tempFolder(skillsNamed('refunds')), ...flags], { env });
  for (const path of ['/skills/refunds', '/sources', '/metrics'])
    expect((await send(url, path, { headers: FOREIGN })).status).toBe(200);
});

test('with access any Host is served, and the flag opens nothing', async () => {
  expect((await (await serveCompany()).get('/skills', { ...FOREIGN, ...SUPPORT })).status).toBe(200);
  expect((await (await serveCompany({}, { allowUnauthenticated: true })).get('/skills')).status).toBe(401);
});

test('the check ends when a reload brings access', async () => {
  const { get, apply, folder } = await serveFiles(skillsNamed('refunds'));
  expect((await get('/skills', FOREIGN)).status).toBe(403);
  await apply({
    sources: [{ id: 'local', dir: folder }],
    access: { rules: [{ groups: ['anonymous'], allow: ['*/*'] }] },
  });
  expect((await get('/skills', FOREIGN)).status).toBe(200);
});
