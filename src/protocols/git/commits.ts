import { LRUCache } from 'lru-cache';
import type { Reader } from '../../catalog/reader.js';
import { CatalogError } from '../../contract/errors.js';
import { pace } from '../../runtime/pace.js';
import { repositoryContents, type RepositorySkill } from './contents.js';
import { repositoryPath } from './names.js';
import type { ObjectStore } from './object-store.js';

const MAX_IMPORTS = 4;
const RECENT = { ttl: 5 * 60_000, ttlAutopurge: true, max: 4096, maxSize: 2_000_000 };

/** One state of one repository. It has no parent. */
export interface ServedCommit {
  readonly id: string;
  readonly repository: string;
  readonly skills: readonly RepositorySkill[];
  /** When its skills were last written to the log. */
  loggedAt?: number;
}

/** Makes the commit of each view, once, and remembers for a while those that were offered. */
export class Commits {
  readonly #recent = new LRUCache<string, ServedCommit>({
    ...RECENT,
    sizeCalculation: ({ skills }) => skills.length + 1,
  });

  constructor(readonly store: ObjectStore) {}

  async current(reader: Reader): Promise<ServedCommit> {
    const key = `git commit in ${this.store.git.directory}`;
    const commit = await reader.view().memo(key, () => this.#make(reader));
    this.#recent.set(commit.id, commit);
    return commit;
  }

  /** A commit that this repository lately had, if the reader may still have all of it. */
  async recent(id: string, reader: Reader): Promise<ServedCommit | undefined> {
    const commit = this.#recent.get(id);
    if (commit?.repository !== repositoryPath(reader.scope)) return undefined;
    for (const { entry, revision } of commit.skills) {
      if (!reader.allows(entry, revision)) return undefined;
      await pace();
    }
    return commit;
  }

  /** Makes the commit of skills that the store has, so that `recent` can find it. */
  async add(skills: readonly RepositorySkill[], reader: Reader): Promise<ServedCommit> {
    const commit = {
      id: await this.store.addCommit(reader.scope, skills),
      repository: repositoryPath(reader.scope),
      skills,
    };
    this.#recent.set(commit.id, commit);
    return commit;
  }

  /** An import that meets a changed skill moves the reader on, and the next one brings just that skill. */
  async #make(reader: Reader): Promise<ServedCommit> {
    for (let imports = 0; ; imports++) {
      const { skills } = await repositoryContents(reader);
      if (skills.every((skill) => this.store.has(skill))) return this.add(skills, reader);
      if (imports === MAX_IMPORTS) throw new CatalogError('unavailable', 'The skills keep changing. Try again.');
      await this.store.addSkills(skills, reader);
    }
  }
}
