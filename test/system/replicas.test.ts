import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { sha256, skillText, tempFolder } from '../support/files.js';
import { makeRepository, serveRepository } from '../support/git.js';
import { startProgram } from '../support/program.js';
import { freePort } from '../support/ports.js';
import { startNginx } from '../support/nginx.js';
import { CATALOG, clone } from '../protocols/git-client.js';

const AGENTS = 4;
const headers = { authorization: 'Bearer agent-key' };
// The last name would not survive a proxy that decodes a path and passes it on like that.
const FILES = ['references/policy.md', 'scripts/refund.sh', 'assets/50% off #1? é.txt'];

const version = (number: number) => ({
  'refunds/SKILL.md': skillText('refunds', { body: `version ${number}` }),
  ...Object.fromEntries(FILES.map((path) => [`refunds/${path}`, `${path} of version ${number}`])),
});

/** Three replicas behind nginx. Only the first polls, so the others learn of a commit only from its pins. */
async function startFleet() {
  const repository = makeRepository(version(0));
  const remote = await serveRepository(repository);
  const ports = [await freePort(), await freePort(), await freePort(), await freePort()];
  const baseUrl = `http://127.0.0.1:${ports[0]}/catalog`;
  const config = stringify({
    sources: [{ id: 'support', git: remote.url }],
    baseUrl,
    access: {
      keys: [{ id: 'agent', sha256: sha256('agent-key') }],
      rules: [{ groups: ['authenticated'], allow: ['*/*'] }],
    },
  });
  const file = join(tempFolder({ 'config.yaml': config }), 'config.yaml');
  // Each start has an empty cache, as the first on a new volume does.
  const start = (index: number) =>
    startProgram(['--config', file, '--port', `${ports[index + 1]}`, '--poll', index === 0 ? '0.2' : '0']);
  const replicas = await Promise.all([0, 1, 2].map(start));
  onTestFinished((await startNginx(tempFolder(), ports)).stop);
  await expect.poll(async () => (await fetch(`${baseUrl}/readyz`)).status).toBe(200);
  return { repository, baseUrl, replicas, start };
}

/** Asks once: an agent here never retries. */
async function fetchOk(url: string, init = {}) {
  const response = await fetch(url, { headers, ...init });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response;
}

async function readFilesOf({ instructions, resources, revision }) {
  expect(resources).toHaveLength(FILES.length);
  for (const { path, url } of resources) {
    const response = await fetchOk(url);
    expect(await response.text()).toBe(`${path} of ${instructions.trim()}`);
    expect(response.headers.get('skill-revision')).toBe(revision);
  }
}

test('no read fails and none mixes versions while commits land, a replica is killed and each is restarted', async () => {
  const { repository, baseUrl, replicas, start } = await startFleet();
  const activations = new Map();
  const failures: unknown[] = [];
  let isRunning = true;
  const repeat = async (step: () => unknown, pauseMs: number) => {
    while (isRunning)
      await delay(pauseMs)
        .then(step)
        .catch((error) => failures.push(error));
  };

  async function useSkill() {
    const found = await (await fetchOk(`${baseUrl}/search`, { method: 'POST', body: '{"q":"refunds"}' })).json();
    const activation = await (await fetchOk(found.skills[0].url)).json();
    await readFilesOf(activation);
    activations.set(activation.revision, activation);
  }

  /** Goes on until agents have used three more versions, and each of these replicas has served them files. */
  async function workOn(...serving) {
    const wanted = activations.size + 3;
    const hasServed = ({ logs }) => logs().some(({ resource, status }) => resource && status === 200);
    const isDone = () => failures.length > 0 || (activations.size >= wanted && serving.every(hasServed));
    await expect.poll(isDone, { timeout: 60_000 }).toBe(true);
    expect(failures).toEqual([]);
  }

  let commits = 0;
  const work = [repeat(() => repository.commit(version(++commits)), 400)];
  for (let agent = 0; agent < AGENTS; agent++) work.push(repeat(useSkill, 10));
  try {
    await workOn(...replicas);

    replicas[1].child.kill('SIGKILL');
    await workOn(replicas[0], replicas[2]);
    replicas[1] = await start(1);
    await workOn(...replicas);

    for (const index of [0, 1, 2]) {
      replicas[index].child.kill('SIGTERM');
      expect(await replicas[index].exited).toBe(0);
      replicas[index] = await start(index);
      await workOn(...replicas);
    }
  } finally {
    isRunning = false;
    await Promise.all(work);
  }

  expect(failures).toEqual([]);
  // No process that is left was running when the first of these pins were handed out.
  for (const activation of activations.values()) await readFilesOf(activation);
});

test('the longest query and an oversized body reach the service through the proxy', async () => {
  const { baseUrl } = await startFleet();
  expect((await fetch(`${baseUrl}/skills?q=${'退'.repeat(1000)}`, { headers })).status).toBe(200);
  const body = JSON.stringify({ q: 'x'.repeat(1024 * 1024) });
  expect(await (await fetch(`${baseUrl}/search`, { method: 'POST', headers, body })).json()).toMatchObject({
    code: 'too_large',
  });
});

test('a caller’s git requests stay on one replica, and move to another when it is gone', async () => {
  const { baseUrl, replicas } = await startFleet();
  const serving = (part: string) => replicas.filter(({ logs }) => logs().some(({ route }) => route?.includes(part)));
  const cloned = async (version: number) => (await clone(baseUrl + CATALOG, { version, key: 'agent-key' })).commit;
  const commit = await cloned(2);
  for (const version of [0, 0, 2]) await cloned(version);
  for (let request = 0; request < 6; request++) await fetchOk(`${baseUrl}/collections`);
  await expect.poll(() => serving('/collections').length).toBe(3);
  expect(serving('/git/').length).toBe(1);

  serving('/git/')[0].child.kill('SIGKILL');
  expect(await cloned(2)).toBe(commit);
});
