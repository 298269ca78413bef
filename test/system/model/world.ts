import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sha256, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { startProgram } from '../../support/program.js';
import { addressOf, revisionOf, type History, type Policy } from './oracle.js';
import type { Random } from './random.js';
import { NAMES, PLUGINS, Repository } from './repository.js';

export const keyOf = (caller: string) => `key-of-${caller}`;

const COMMITS = 'add edit edit edit move move copy copy delete delete break disable nest link share manifest'.split(
  ' ',
);
const MAX_DENIALS = 2;

/** Two git sources and a config, which change at random under a running server. */
export class World {
  /** What has happened, as steps that a person can repeat. */
  readonly story: string[] = [];
  readonly policy: Policy = {
    allow: { all: ['*/*'], hr: ['*/hr:*'], pub: ['*/pub:*'], other: ['b/*'] },
    deny: [],
    hold: [],
    keepDeletedDays: 0,
  };
  readonly #file = join(tempFolder(), 'catalog.yaml');
  readonly #sources;
  #server: Awaited<ReturnType<typeof startProgram>>;

  constructor(private readonly random: Random) {
    this.policy.keepDeletedDays = random.pick([0, 30]);
    this.#sources = [new Repository('a', 'manifests', random), new Repository('b', 'marketplace', random)].map(
      (model) => {
        const shared = [...model.shared.keys()].map((plugin) => plugin || 'no plugin');
        const skills = model.placements().map((skill) => addressOf(skill) + (skill.inner ? ' (outer)' : ''));
        this.story.push(
          `${model.id} (${model.layout}) has ${skills.join(', ')}, and shared files in ${shared.join(', ')}`,
        );
        return { model, git: makeRepository(model.files()), ever: model.placements() };
      },
    );
    this.story.push(`keepDeletedDays: ${this.policy.keepDeletedDays}`);
  }

  get url() {
    return this.#server.url;
  }

  get histories(): History[] {
    return this.#sources.map(({ model, ever }) => ({
      current: model.placements(),
      ever,
      hasBrokenManifest: model.brokenManifests.size > 0,
    }));
  }

  /** The causes of the answers with status 500, each once. */
  get loggedErrors(): string[] {
    const lines = this.#server.logs().filter(({ status }) => status === 500);
    return [...new Set(lines.map(({ err, error }) => JSON.stringify(err ?? error)))];
  }

  async start() {
    this.#writeConfig();
    // MODEL_PROGRAM names the main.js of another build.
    const program = process.env.MODEL_PROGRAM;
    const wrapper = program ? ['sh', '-c', 'node=$1; shift 2; exec "$node" "$0" "$@"', program] : [];
    this.#server = await startProgram(['--config', this.#file], { wrapper });
  }

  async stop() {
    this.#server.child.kill();
    await this.#server.exited;
  }

  /** A few commits and changes of the config. It resolves once the server has them all. */
  async step() {
    const changed = new Set(Array.from({ length: 1 + this.random.below(5) }, () => this.#commit()));
    await Promise.all([...changed].map((id) => this.#asOperator(`/sources/${id}/sync`, 'POST')));
    if (this.random.chance(30)) return;
    this.story.push(this.#changePolicy());
    const digest = this.#writeConfig();
    this.#server.child.kill('SIGHUP');
    await expect.poll(() => this.#asOperator('/config')).toMatchObject({ digest, error: null });
  }

  async #asOperator(path: string, method = 'GET') {
    const response = await fetch(this.url + path, { method, headers: { authorization: `Bearer ${keyOf('all')}` } });
    expect(response.status).toBe(200);
    return response.json();
  }

  #commit(): string {
    const { model, git, ever } = this.random.pick(this.#sources);
    const isMended = model.brokenManifests.size > 0 && this.random.chance(25);
    const done = model.changes[isMended ? 'manifest' : this.random.pick(COMMITS)]();
    if (!done) return this.#commit();
    for (const name of readdirSync(git.folder))
      if (name !== '.git') rmSync(join(git.folder, name), { recursive: true });
    git.commit(model.files());
    ever.push(...model.placements());
    this.story.push(`commit to ${model.id}: ${done}`);
    return model.id;
  }

  #changePolicy(): string {
    const { random, policy } = this;
    const { ever } = random.pick(this.#sources);
    const skill = random.pick(ever.filter(({ isBroken }) => !isBroken));
    const [source, revision] = [skill.source, revisionOf(skill)];
    const name = random.chance(70) ? addressOf(skill) : skill.name;
    const deny = (entry) => (policy.deny = [...policy.deny, entry].slice(-MAX_DENIALS));
    const pattern = () =>
      `${random.pick(['a', 'b', '*'])}/${random.pick([`${random.pick(PLUGINS)}:*`, name, random.pick(NAMES)])}`;
    const [key, change] = random.pick<[keyof Policy, () => unknown]>([
      ['allow', () => (policy.allow.other = [pattern(), pattern()])],
      ['deny', () => deny({ name, source: random.pick([source, undefined]) })],
      ['deny', () => deny({ name, revision })],
      ['deny', () => (policy.deny = [])],
      ['hold', () => (policy.hold = [{ name, source, revision }])],
      ['hold', () => (policy.hold = random.chance(50) ? [] : [{ name: addressOf(skill), source, revision }])],
      ['keepDeletedDays', () => (policy.keepDeletedDays = 30 - policy.keepDeletedDays)],
    ]);
    change();
    return `reload with ${key}: ${JSON.stringify(policy[key])}`;
  }

  #writeConfig(): string {
    const { allow, deny, hold, keepDeletedDays } = this.policy;
    const callers = Object.keys(allow);
    const text = JSON.stringify({
      poll: 0,
      sources: this.#sources.map(({ model, git }) => ({
        id: model.id,
        git: git.url,
        share: ['**/*.md'],
        nested: true,
        keepDeletedDays,
      })),
      collections: [{ id: 'desk', skills: ['b/pub:*', 'a/*'] }],
      deny,
      hold,
      access: {
        keys: callers.map((id) => ({ id, sha256: sha256(keyOf(id)), groups: [id] })),
        rules: callers.map((id) => ({ groups: [id], allow: allow[id], operator: id === 'all' })),
      },
    });
    writeFileSync(`${this.#file}.new`, text);
    renameSync(`${this.#file}.new`, this.#file);
    return sha256(text);
  }
}
