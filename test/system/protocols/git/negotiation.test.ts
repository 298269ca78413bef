import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { skillsNamed, skillText, writeFiles } from '../../../support/files.js';
import { makeRepository } from '../../../support/git.js';
import { serveFiles, startService } from '../../../support/service.js';
import { CATALOG, clone } from '../../../protocols/git-client.js';

const EDITED = { 'tide/SKILL.md': skillText('tide', { description: 'Edited.' }) };

/** Sends a clone's requests to `first` until it asks for objects, and the rest to where `then` says. */
async function switchingProxy(first: string, then: () => Promise<string>) {
  let second: Promise<string> | undefined;
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (body.includes('want')) second ??= then();
    const { method, headers } = request;
    forward(((await second) ?? first) + request.url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Whichever version came, the clone is all of that one. */
async function expectWhole({ git, read, skills }) {
  await git('fsck', '--strict');
  expect(await git('status', '--porcelain', '--branch')).toBe('## main...origin/main');
  expect(skills()).toEqual(JSON.parse(read('revisions.json')).skills.map(({ name }) => name));
  expect(skills()).toContain('tide');
}

async function twoReplicas() {
  const repository = makeRepository(skillsNamed('tide', 'moon'));
  const settings = { sources: [{ id: 'team', git: repository.url }], poll: 0 };
  const [behind, ahead] = [await startService(settings), await startService(settings)];
  repository.commit(EDITED);
  await ahead.post('/sources/team/sync', {});
  expect((await ahead.get('/skills/tide')).json.description).toBe('Edited.');
  return { behind, ahead };
}

describe.each([
  [0, ['--depth=1']],
  [2, []],
])('a clone in protocol %i with %j', (version, flags) => {
  test('survives an edit and a deletion between its requests', async () => {
    const { url, folder, names } = await serveFiles(skillsNamed('tide', 'moon'));
    const proxy = await switchingProxy(url, async () => {
      writeFiles(folder, { ...EDITED, moon: null });
      await expect.poll(names).toEqual(['tide']);
      return url;
    });
    await expectWhole(await clone(proxy + CATALOG, { version }, ...flags));
  });

  test('survives a config that reads its source anew and takes nothing away', async () => {
    const { url, folder, apply } = await serveFiles({ ...skillsNamed('tide'), 'luna/SKILL.md': skillText('moon') });
    const proxy = await switchingProxy(url, async () => {
      await apply({ sources: [{ id: 'local', dir: folder, lenientNames: true }] });
      return url;
    });
    await expectWhole(await clone(proxy + CATALOG, { version }, ...flags));
    expect((await clone(url + CATALOG)).skills()).toEqual(['moon', 'tide']);
  });

  test('moves on to a replica that is behind', async () => {
    const { behind, ahead } = await twoReplicas();
    const proxy = await switchingProxy(ahead.url, async () => behind.url);
    await expectWhole(await clone(proxy + CATALOG, { version }, ...flags));
  });

  test('moves on to a replica that is ahead, and has never been asked before', async () => {
    const { behind, ahead } = await twoReplicas();
    const proxy = await switchingProxy(behind.url, async () => ahead.url);
    await expectWhole(await clone(proxy + CATALOG, { version }, ...flags));
  });
});

test.each([0, 2])(
  'in protocol %i, a clone passes between replicas that each heard of another commit',
  async (version) => {
    const [ofTide, ofMoon] = [makeRepository(skillsNamed('tide')), makeRepository(skillsNamed('moon'))];
    const settings = {
      sources: [
        { id: 'sea', git: ofTide.url },
        { id: 'sky', git: ofMoon.url },
      ],
      poll: 0,
    };
    const [first, second, third] = await Promise.all([1, 2, 3].map(() => startService(settings)));
    ofTide.commit(EDITED);
    ofMoon.commit(skillsNamed('star'));
    await first.post('/sources/sea/sync', {});
    await second.post('/sources/sky/sync', {});

    for (const other of [second, third]) {
      const cloned = await clone((await switchingProxy(first.url, async () => other.url)) + CATALOG, { version });
      await expectWhole(cloned);
      expect(cloned.skills()).toEqual(['moon', 'tide']);
    }
  },
);
