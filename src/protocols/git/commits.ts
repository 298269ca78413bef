import { LRUCache } from 'lru-cache';
import { totalBytes } from '../../catalog/archive.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import type { View } from '../../catalog/view.js';
import { CatalogError } from '../../contract/errors.js';
import { pace, visitPaced } from '../../runtime/pace.js';
import { warning } from '../../skill/finding.js';
import type { ServedSkill } from '../../skill/inspect.js';
import { MIB } from '../../skill/limits.js';
import { isInternal } from '../../skill/marks.js';
import { PerSkill } from '../per-skill.js';
import { addFolder, asFile, type Stored } from './folders.js';
import { manifestsOf } from './manifests.js';
import { repositoryPath } from './names.js';
import type { ObjectLog, StoredObject } from './object-log.js';
import { encodeCommit } from './objects.js';
import { obstacleToGit } from './obstacles.js';

const FILES_AT_ONCE = 4;
const SKILLS_AT_ONCE = 16;
const REMEMBERED_MS = 5 * 60_000;
const REMEMBERED = { commits: 4096, objects: 2_000_000 };

interface StoredSkill {
  readonly found: ServedSkill;
  readonly revision: string;
  /** Set if it is not the listed name. */
  readonly nameInEditors: string | undefined;
  readonly bytes: number;
  readonly folder: Stored;
}

/** One state of one repository. It has no parent. */
export interface Commit {
  readonly id: string;
  readonly skills: readonly StoredSkill[];
  /** All that it reaches. An object may be there twice. */
  readonly objects: readonly StoredObject[];
}

/** A commit, with the repository that it was served as and the sources that it was read from. */
interface Served {
  commit: Commit;
  repository: string;
  /** Not their shelves, which would keep every source's index of that moment in memory. */
  sources: WeakSet<object>;
}

/** A skill that is listed under the name that editors know it by comes first. */
function oneOfEachName(skills: StoredSkill[]): StoredSkill[] {
  if (skills.every(({ nameInEditors }) => nameInEditors === undefined)) return skills;
  const taken = new Set(skills.map(({ found, nameInEditors }) => (nameInEditors ? undefined : found.name)));
  return skills.filter(
    ({ nameInEditors }) => !nameInEditors || (!taken.has(nameInEditors) && taken.add(nameInEditors)),
  );
}

/** Makes the commit of each view, once, and remembers for a while those that were served. */
export class Commits {
  readonly #skills = new PerSkill<{ stored?: StoredSkill }>((skill, reader) => this.#store(skill, reader));
  readonly #byView = new WeakMap<View, Promise<Served>>();
  readonly #served = new LRUCache<string, Served>({
    ttl: REMEMBERED_MS,
    ttlAutopurge: true,
    max: REMEMBERED.commits,
    maxSize: REMEMBERED.objects,
    sizeCalculation: ({ commit }) => commit.objects.length,
  });

  constructor(
    readonly log: ObjectLog,
    private readonly maxBytes: number,
  ) {}

  async current(reader: Reader): Promise<Commit> {
    const view = reader.viewEvenIfEmpty();
    let making = this.#byView.get(view);
    if (!making) {
      this.#byView.set(view, (making = this.#make(view, reader)));
      making.catch(() => this.#byView.delete(view));
    }
    const served = await making;
    this.#served.set(served.commit.id, served);
    return served.commit;
  }

  /** A commit that this repository lately had, if the reader may still have all of it. */
  async earlier(id: string, reader: Reader): Promise<Commit | undefined> {
    const { commit, repository, sources } = this.#served.get(id) ?? {};
    if (!commit || repository !== repositoryPath(reader.scope)) return undefined;
    // A config that changes what a source gives, such as by `exclude`, makes a new source. Only its word counts then.
    const { shelves } = reader.viewEvenIfEmpty();
    const unchanged = new Set(shelves.flatMap(({ source }) => (sources!.has(source) ? source.id : [])));
    const current = new Set((await this.current(reader)).skills.map(({ revision }) => revision));
    for (const { found, revision } of commit.skills) {
      const isOffered = unchanged.has(found.source) || current.has(revision);
      if (!isOffered || !reader.allows(found, revision)) return undefined;
      await pace();
    }
    return commit;
  }

  async #make(view: View, reader: Reader): Promise<Served> {
    const skills = oneOfEachName(await this.#skillsOf(view, reader));
    const contents = skills.map(({ found, folder }): [string, Stored] => [`skills/${found.name}`, folder]);
    for (const [path, text] of Object.entries(manifestsOf(view.scope, skills)))
      contents.push([path, asFile(await this.log.add('blob', Buffer.from(text)))]);
    const root = await addFolder(this.log, contents);
    const object = await this.log.add('commit', encodeCommit(root.id));
    const commit = { id: object.id, skills, objects: [object].concat(root.objects) };
    const sources = new WeakSet(view.shelves.map(({ source }) => source));
    return { commit, repository: repositoryPath(view.scope), sources };
  }

  async #skillsOf(view: View, reader: Reader): Promise<StoredSkill[]> {
    const wanted = view.listed.filter((skill) => !isInternal(skill));
    const skills: StoredSkill[] = [];
    let bytes = 0;
    // A few at a time, so that a repository that is too large is given up before it fills the log.
    for (let start = 0; start < wanted.length; start += SKILLS_AT_ONCE) {
      for (const { stored } of await this.#skills.ofAll(wanted.slice(start, start + SKILLS_AT_ONCE), reader)) {
        if (stored) skills.push(stored);
        bytes += stored?.bytes ?? 0;
      }
      if (bytes > this.maxBytes) {
        const message = `These skills are over the limit of ${this.maxBytes / MIB} MiB for a git repository. Clone a collection.`;
        throw new CatalogError('unavailable', message);
      }
    }
    return skills;
  }

  async #store(skill: SkillHandle, reader: Reader): Promise<{ stored?: StoredSkill }> {
    const { found, revision } = skill;
    const obstacle = await obstacleToGit(skill);
    if (obstacle)
      reader.report(found, warning('protocol-ineligible', `Git repositories leave this skill out. ${obstacle.reason}`));
    if (obstacle && obstacle.nameInEditors === undefined) return {};
    const files = new Array<[string, Stored]>(skill.files.size);
    await visitPaced([...skill.files.values()], FILES_AT_ONCE, async (file, index) => {
      files[index] = [file.path, asFile(await this.log.addFile(skill, file), file.isExecutable)];
    });
    const folder = await addFolder(this.log, files);
    return { stored: { found, revision, nameInEditors: obstacle?.nameInEditors, bytes: totalBytes(skill), folder } };
  }
}
