import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, vi } from 'vitest';
import { addPullCommand } from '../../src/cli/pull-command.js';
import { UsageError } from '../../src/contract/errors.js';
import { proxyTo } from '../client/proxy.js';
import { treeOf } from '../client/tree.js';
import { skillsNamed, tempFolder, writeFiles } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';

export const LOCK = 'skill-catalog.lock.json';
export const FILES = { ...skillsNamed('one', 'two', 'three'), 'one/notes.md': 'Notes', 'one/run.sh': '#!/bin/sh\n' };

/** The command in this process, which spares each test the start of a program. One runs at a time. */
export async function runPull(args: string[], { cwd, env, user = undefined }) {
  const [result, before] = [{ code: 0, stdout: '', stderr: '' }, process.cwd()];
  const spies = [
    vi.spyOn(console, 'log').mockImplementation((line) => void (result.stdout += `${line}\n`)),
    vi.spyOn(console, 'error').mockImplementation((line) => void (result.stderr += `${line}\n`)),
  ];
  for (const [name, value] of Object.entries({ SKILL_CATALOG_URL: '', SKILL_CATALOG_TOKEN: '', ...env }))
    vi.stubEnv(name, value);
  process.chdir(cwd);
  try {
    const program = new Command().exitOverride();
    addPullCommand(program);
    if (user) process.seteuid(user);
    await program.parseAsync(['pull', ...args], { from: 'user' });
    return { ...result, code: process.exitCode };
  } catch (error) {
    return { ...result, code: error instanceof UsageError ? 2 : 1, stderr: result.stderr + error.message };
  } finally {
    if (user) process.seteuid(0);
    process.exitCode = undefined;
    process.chdir(before);
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  }
}

/** A user's project folder, on a machine with a cache of its own. */
export function makeProject(files = {}) {
  const cwd = tempFolder(files);
  const env = { SKILL_CATALOG_CACHE_DIR: tempFolder() };
  const path = (...parts: string[]) => join(cwd, ...parts);
  return {
    cwd,
    env,
    path,
    pull: (...args: string[]) => runPull(args, { cwd, env }),
    pullWith: (variables: object, ...args: string[]) => runPull(args, { cwd, env: { ...env, ...variables } }),
    read: (file: string) => readFileSync(path(file), 'utf8'),
    lock: () => JSON.parse(readFileSync(path(LOCK), 'utf8')),
    folders: () => readdirSync(path('skills')).sort(),
    tree: () => treeOf(cwd),
  };
}

/** A source's config entry, and a way to change its files. */
export function makeSource(id: string, files, kind = 'folder') {
  if (kind === 'folder') {
    const dir = tempFolder(files);
    return { entry: { id, dir }, change: (changes) => writeFiles(dir, changes) };
  }
  const repository = makeRepository(files);
  return { repository, entry: { id, git: repository.url }, change: (changes) => void repository.commit(changes) };
}

/** A service behind a proxy, with the source "team" after any `earlier` ones, and a project that has not pulled yet. */
export async function setUp({ kind = 'folder', files = FILES, settings = {}, source = {}, earlier = [] } = {}) {
  const team = makeSource('team', files, kind);
  const config = {
    sources: [...earlier.map(({ entry }) => entry), { ...team.entry, ...source }],
    poll: 0,
    ...settings,
  };
  const service = await startService(config);
  const proxy = await proxyTo(service.url);
  const change = async (changes, { entry, change } = team) => {
    change(changes);
    await service.post(`/sources/${entry.id}/sync`);
  };
  const configure = (keys: object) => service.apply({ ...config, ...keys });
  return { ...makeProject(), team, config, service, proxy, url: proxy.url, change, configure };
}

/** The same, after a pull of everything into `skills`. */
export async function pulled({ args = [], ...options } = {}) {
  const project = await setUp(options);
  const { code, stderr } = await project.pull(project.url, ...args, '--to', 'skills');
  if (code !== 0) throw new Error(stderr);
  project.proxy.seen.length = 0;
  return project;
}

export const failure = (code: number, message: string | RegExp) => ({ code, stderr: expect.stringMatching(message) });
