import { LRUCache } from 'lru-cache';
import { SKILL_FILE } from '../../contract/names.js';
import { inspectSkill, skillFileEntry, type FoundSkill, type SkillPlace } from '../../skill/inspect.js';
import { byPrecedence } from '../../skill/precedence.js';
import { ancestorsOf, ChangedError } from '../../skill/tree.js';
import { isMountFolder, isSkipped } from '../../skill/withheld.js';
import type { Commit, SkillVersion } from '../source.js';
import { ChangeLog, WHOLE_SOURCE } from './change-log.js';
import type { Clone } from './clone.js';
import { GitTree } from './git-tree.js';

const MAX_VERSIONS = 200;

interface Version extends SkillVersion {
  treeId: string;
}

const isWalked = (home: string) => !home.split('/').some((name) => isSkipped(name) || isMountFolder(name));

/** The versions of a git source's skills. It follows a folder's name through moves and stops at a deletion. */
export class History {
  #log: { head: string; base: string; reading: Promise<ChangeLog> } | undefined;
  readonly #versions = new LRUCache<string, { of: object; versions: Version[] }>({
    maxSize: 50_000,
    sizeCalculation: ({ versions }) => versions.length + 1,
  });
  readonly #inspected = new LRUCache<string, FoundSkill>({ max: 5000 });

  constructor(private readonly clone: Clone) {}

  /** `base` is the source's folder in the repository. The list is empty for a skill that lies behind a link. */
  async of(skill: FoundSkill, head: string, base: string): Promise<readonly SkillVersion[]> {
    const log = (await this.#changeLog(head, base)).of(skill.path === '.' ? WHOLE_SOURCE : skill.folderName);
    if (!log) return [];
    const known = this.#versions.get(skill.path);
    if (known?.of === log) return known.versions;

    const homes = [...log.homes].filter(isWalked).sort(byPrecedence);
    // Under lenient names, folders of one name can be different skills, so a skill's own comes first.
    if (skill.lenientNames && skill.path !== '.') homes.unshift(skill.path);
    const versions: Version[] = [];
    for (const commit of log.commits) {
      const version = await this.#versionAt(commit, base, homes, skill);
      if (!version) break;
      // A move brings no new content, so the version belongs to the older commit.
      if (version.treeId === versions.at(-1)?.treeId) versions.at(-1)!.commit = commit;
      else if (versions.length < MAX_VERSIONS) versions.push(version);
      else break;
    }
    this.#versions.set(skill.path, { of: log, versions });
    return versions;
  }

  #changeLog(head: string, base: string): Promise<ChangeLog> {
    const earlier = this.#log;
    if (earlier?.head === head) return earlier.reading;
    const reading = (async () => {
      const before = earlier?.base === base ? await earlier.reading.catch(() => undefined) : undefined;
      await this.clone.objects.sizeOf(head);
      return ChangeLog.read(this.clone.git, base, head, before);
    })();
    this.#log = { head, base, reading };
    reading.catch(() => {
      if (this.#log?.reading === reading) this.#log = undefined;
    });
    return reading;
  }

  async #versionAt(commit: Commit, base: string, homes: string[], like: FoundSkill): Promise<Version | undefined> {
    const { objects } = this.clone;
    const inRepository = (...parts: string[]) => [base, ...parts].filter(Boolean).join('/');
    const find = (...parts: string[]) => objects.find(`${commit.id}:${inRepository(...parts)}`);
    const holdsSkillFile = async (folder: string) =>
      Boolean((await find(folder, SKILL_FILE)) ?? (await find(folder, 'skill.md')));
    // A commit that the cache has lost must not pass for one in which the skill was deleted.
    await objects.sizeOf(commit.id);

    for (const home of homes) {
      const tree = await find(home);
      if (tree?.type !== 'tree' || !skillFileEntry(await new GitTree(objects, tree.id).list(''))) continue;
      // A SKILL.md inside another skill is only one of that skill's files.
      if ((await Promise.all(ancestorsOf(home).slice(1).map(holdsSkillFile))).includes(true)) continue;
      return {
        commit,
        treeId: tree.id,
        inspect: () => this.#inspect(tree.id, inRepository(home), { ...like, path: home || '.' }),
      };
    }
    return undefined;
  }

  async #inspect(treeId: string, mount: string, place: SkillPlace): Promise<FoundSkill> {
    const key = `${treeId}:${mount}`;
    const known = this.#inspected.get(key);
    if (known) return known;
    const tree = new GitTree(this.clone.objects, treeId, mount);
    const entry = skillFileEntry(await tree.list(''));
    if (!entry) throw new ChangedError();
    const skill = await inspectSkill(tree, '', entry, place);
    this.#inspected.set(key, skill);
    return skill;
  }
}
