import { existsSync } from 'node:fs';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { CatalogError, hasCode } from '../../contract/errors.js';
import type { Scope } from '../../contract/scope.js';
import { GitFailure } from '../../git/errors.js';
import type { Git } from '../../git/process.js';
import { URGENT, workInTurn } from '../../git/queues.js';
import { visitPaced } from '../../runtime/pace.js';
import { sha256 } from '../../skill/files/digest.js';
import { KIB, MIB } from '../../skill/limits.js';
import { bytesOfSkills, type RepositorySkill } from './contents.js';
import { FastImport, type ImportEntry } from './fast-import.js';
import { manifestsOf } from './manifests.js';
import { initRepository, runGit } from './run-git.js';
import { placeSharedFiles } from './shared-files.js';

const SKILLS_AT_ONCE = 8;
const NOT_SERVED = ['skill_invalid', 'skill_denied', 'skill_not_found'] as const;
const LARGE_IMPORT_BYTES = 4 * MIB;
// For the commit, the trees and the blocks of the disk that each import takes beyond its files.
const BYTES_PER_IMPORT = 64 * KIB;

/** Adds a skill's folder. `marks` has the files that this import has added already, by digest. */
async function importSkill(importer: FastImport, skill: SkillHandle, marks: Map<string, string>): Promise<string> {
  const entries: ImportEntry[] = [];
  for (const file of skill.files.values()) {
    const { path, digest, size, isExecutable } = file;
    if (!marks.has(digest)) marks.set(digest, await importer.blob(await skill.read(file), size));
    entries.push({ mode: isExecutable ? '100755' : '100644', data: marks.get(digest)!, path });
  }
  return importer.tree(entries);
}

/**
 * A git repository with the objects of every caller, so that each version is imported once. It never answers a
 * caller, since git hands out any object whose id is named: `copyTo` makes the repository that does.
 */
export class ObjectStore {
  #bytes = 0;
  #hasFailed = false;
  #created: Promise<void> | undefined;
  /** By revision. */
  readonly #treeIds = new Map<string, string>();
  readonly #importing = new Map<string, Promise<void>>();
  /** By a digest of all that is in the commit. */
  readonly #commitIds = new Map<string, Promise<string>>();

  constructor(
    readonly git: Git,
    private readonly maxBytes: number,
  ) {}

  /** False once it is full, git has failed on it, or someone has cleared the cache. */
  get isUsable(): boolean {
    return this.#bytes <= this.maxBytes && !this.#hasFailed && (this.#bytes === 0 || existsSync(this.git.directory));
  }

  has({ revision }: RepositorySkill): boolean {
    return this.#treeIds.has(revision);
  }

  /** Imports those of the skills that it lacks. One that has changed or gone since it was listed is passed over. */
  async addSkills(skills: readonly RepositorySkill[], reader: Reader): Promise<void> {
    const byOthers = new Set(skills.flatMap(({ revision }) => this.#importing.get(revision) ?? []));
    const missing = skills.filter((skill) => !this.has(skill) && !this.#importing.has(skill.revision));
    if (missing.length > 0) {
      const importing = this.#importSkills(missing, reader);
      for (const { revision } of missing) this.#importing.set(revision, importing);
      await importing.finally(() => missing.forEach(({ revision }) => this.#importing.delete(revision)));
    }
    // Another caller's failure may name a skill that this one may not see.
    await Promise.allSettled(byOthers);
  }

  /** Gives the id of the commit that holds these skills, all of which the store must have. */
  addCommit(scope: Scope, skills: readonly RepositorySkill[]): Promise<string> {
    const manifests = Object.entries(manifestsOf(scope, skills));
    const { copies } = placeSharedFiles(skills);
    const key = sha256(JSON.stringify([manifests, [...copies]]));
    if (!this.#commitIds.has(key)) {
      const importing = this.#import(false, async (importer) => {
        const entries = skills.map(({ name, revision }): ImportEntry => ({
          mode: '040000',
          data: this.#treeIds.get(revision)!,
          path: `skills/${name}`,
        }));
        for (const [path, text] of manifests)
          entries.push({ mode: '100644', data: await importer.blob(Buffer.from(text), Buffer.byteLength(text)), path });
        return importer.commit(entries, copies);
      });
      this.#commitIds.set(key, importing);
      importing.catch(() => this.#commitIds.delete(key));
    }
    return this.#commitIds.get(key)!;
  }

  /** Makes a repository that holds these commits and nothing else. The first is its branch. */
  async copyTo(target: Git, commitIds: readonly string[]): Promise<void> {
    await initRepository(target, commitIds[0]);
    // Objects are copied as they are stored, with no search for deltas.
    const args = ['pack-objects', '--quiet', '--revs', '--window=0', `${target.directory}/objects/pack/pack`];
    await runGit(this.git, args, { 'pack.compression': '1' }, async ({ stdin, stdout }) => {
      stdin.end(commitIds.map((id) => `${id}\n`).join(''));
      stdout.resume();
    }).catch((error: unknown) => this.#fail(error));
  }

  async #importSkills(skills: readonly RepositorySkill[], reader: Reader): Promise<void> {
    const [marks, treeIds] = [new Map<string, string>(), new Map<string, string>()];
    const isLarge = bytesOfSkills(skills) > LARGE_IMPORT_BYTES;
    await this.#import(isLarge, (importer) =>
      visitPaced(skills, SKILLS_AT_ONCE, ({ name, revision }) =>
        reader
          .withSkill(name, {}, async (skill) => {
            if (skill.revision === revision) treeIds.set(revision, await importSkill(importer, skill, marks));
          })
          .catch((error: unknown) => {
            if (!NOT_SERVED.some((code) => hasCode(error, code))) throw error;
          }),
      ),
    );
    for (const [revision, id] of treeIds) this.#treeIds.set(revision, id);
  }

  async #import<Result>(isLarge: boolean, work: (importer: FastImport) => Promise<Result>): Promise<Result> {
    try {
      await (this.#created ??= initRepository(this.git));
      this.#bytes += BYTES_PER_IMPORT;
      const options = { isLarge, onWrite: (bytes: number) => void (this.#bytes += bytes) };
      const turn = { signal: this.git.signal, priority: URGENT };
      return await workInTurn(turn, () => FastImport.run(this.git, options, work));
    } catch (error) {
      this.#fail(error);
    }
  }

  /** A skill that is out of reach says nothing against the store. */
  #fail(error: unknown): never {
    this.#hasFailed ||= error instanceof GitFailure || !(error instanceof CatalogError);
    throw error;
  }
}
