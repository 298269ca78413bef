import { createHmac } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, tempFolder } from '../../support/files.js';
import { makeRepository, serveRepository } from '../../support/git.js';
import { send, startService } from '../../support/service.js';
import { keyFor, lineOf, OPERATOR, TEAM_RULES } from '../../access/company.js';

const SECRET = 'hook-sécret';
const PUSH = '{"ref":"refs/heads/main"}';
const LIMIT = 25 * 1024 * 1024;

const gitHub = (body = PUSH, secret = SECRET) => ({
  'content-type': 'application/json',
  'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
});
const gitLab = (secret = SECRET) => ({ 'x-gitlab-token': Buffer.from(secret).toString('latin1') });

async function serveHooked() {
  const repository = makeRepository(skillsNamed('refunds'));
  const remote = await serveRepository(repository);
  const service = await startService(
    {
      poll: 0,
      sources: [
        { id: 'support', git: remote.url, webhookSecretEnv: 'HOOK_SECRET' },
        { id: 'no-hook', dir: tempFolder() },
        { id: 'blank', dir: tempFolder(), webhookSecretEnv: 'BLANK_SECRET' },
      ],
      access: { keys: [keyFor('operator', 'platform-team')], rules: TEAM_RULES },
    },
    { environment: { HOOK_SECRET: `${SECRET}\n`, BLANK_SECRET: '' } },
  );
  const deliver = (headers: object, { id = 'support', body = PUSH } = {}) =>
    // As bytes, since Node would write the headers in the encoding of a text body.
    send(service.url, `/sources/${id}/webhook`, { method: 'POST', headers, body: Buffer.from(body) });
  return { ...service, repository, remote, deliver };
}

test.each([
  ['GitHub', gitHub()],
  ['GitHub, as a form', { ...gitHub(), 'content-type': 'application/x-www-form-urlencoded' }],
  ['Bitbucket', { 'x-hub-signature': gitHub()['x-hub-signature-256'] }],
  ['GitLab', gitLab()],
])('a delivery from %s needs no key, and the push is then served', async (_host, headers) => {
  const { repository, deliver, names, logs } = await serveHooked();
  repository.commit(skillsNamed('returns'));
  const answer = await deliver(headers);
  expect(await lineOf(logs, answer)).toMatchObject({ status: 202, source: 'support' });
  await expect.poll(() => names('', OPERATOR)).toEqual(['refunds', 'returns']);
});

test('deliveries are answered while the remote hangs, and share a fetch', async () => {
  const { remote, deliver } = await serveHooked();
  remote.mode = 'hanging';
  remote.fetches.length = 0;
  await deliver(gitHub());
  await expect.poll(() => remote.fetches).toHaveLength(1);
  const answers = await Promise.all(Array.from({ length: 20 }, () => deliver(gitHub())));
  expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(202));
  expect(remote.fetches).toHaveLength(1);
});

test('a wrong secret, a source without one and an unknown source get the same 401, and only the log tells why', async () => {
  const { deliver, logs } = await serveHooked();
  const answers = [
    await deliver(gitHub(PUSH, 'wrong')),
    await deliver(gitHub('another body')),
    await deliver(gitLab('wrong')),
    await deliver(OPERATOR),
    await deliver(gitHub(), { id: 'no-hook' }),
    await deliver({ ...gitHub(PUSH, ''), ...gitLab('') }, { id: 'blank' }),
    await deliver(gitHub(), { id: 'unknown' }),
    await deliver(gitHub(), { id: 'Not_A_Name' }),
  ];
  expect(new Set(answers.map(({ status, json }) => `${status} ${json.detail}`))).toEqual(
    new Set([expect.stringMatching(/^401 /)]),
  );
  const reasons = await Promise.all(answers.map(async (answer) => (await lineOf(logs, answer)).error));
  expect(new Set(reasons).size).toBe(4);
  expect(JSON.stringify(logs)).not.toContain(SECRET);
});

test('GitLab’s signing token works, from a file that is read at each delivery', async () => {
  const file = join(tempFolder(), 'secret');
  const { url } = await startService({ sources: [{ id: 'team', dir: tempFolder(), webhookSecretFile: file }] });
  const [first, second] = [Buffer.alloc(32, 1), Buffer.alloc(32, 2)];
  async function statusWith(key: Buffer, id = 'delivery-1') {
    const signature = createHmac('sha256', key).update(`delivery-1.1800000000.${PUSH}`).digest('base64');
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': '1800000000',
      'webhook-signature': `v1,b2xk v1,${signature}`,
    };
    return (await send(url, '/sources/team/webhook', { method: 'POST', headers, body: PUSH })).status;
  }
  writeFileSync(file, `whsec_${first.toString('base64')}\n`);
  expect([await statusWith(first), await statusWith(first, 'other'), await statusWith(second)]).toEqual([
    202, 401, 401,
  ]);
  writeFileSync(file, `whsec_${second.toString('base64')}`);
  expect([await statusWith(first), await statusWith(second)]).toEqual([401, 202]);
  rmSync(file);
  expect(await statusWith(second)).toBe(401);
});

test('a body of 25 MiB is taken, and a longer one is 413 whether it states its length or not', async () => {
  const { deliver } = await serveHooked();
  const body = 'x'.repeat(LIMIT);
  expect((await deliver(gitHub(body), { body })).status).toBe(202);
  expect((await deliver({ ...gitLab(), 'content-length': LIMIT + 1 })).status).toBe(413);
  expect((await deliver({ ...gitLab(), 'transfer-encoding': 'chunked' }, { body: `${body}x` })).status).toBe(413);
});
