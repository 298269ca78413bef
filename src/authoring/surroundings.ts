import { LRUCache } from 'lru-cache';
import type { Reader } from '../catalog/reader.js';
import type { SourceIndex } from '../catalog/source-index.js';
import type { Owner } from '../catalog/view.js';
import { hasCode } from '../contract/errors.js';
import { quoted } from '../skill/finding.js';
import type { FoundSkill } from '../skill/inspect.js';
import type { LoadedSkill } from '../skill/load.js';
import { ancestorsOf, pathWithin } from '../skill/tree.js';
import { isNeverServed } from '../skill/withheld.js';
import { Layout } from '../tools/layout.js';
import { SkillPaths, type Neighbour, type Surroundings } from './references.js';

const REMEMBERED_NEIGHBOURS = 64;

const ownersByPath = new WeakMap<SourceIndex, Map<string, FoundSkill>>();

function ownerAt(path: string, index: SourceIndex): FoundSkill | undefined {
  if (!ownersByPath.has(index))
    ownersByPath.set(index, new Map([...index.owners.values()].map((skill) => [skill.path, skill])));
  return ownersByPath.get(index)!.get(path);
}

/** As the agent tools look it up: in the skill's own source first, and never in another plugin. */
function siblingOf({ source, plugin }: FoundSkill, name: string, reader: Reader): Owner | undefined {
  const written = plugin === undefined ? name : `${plugin}:${name}`;
  const far = reader.view().find(written);
  return (
    reader.view({ source }).find(written) ?? (plugin === undefined || far?.skill.plugin === plugin ? far : undefined)
  );
}

async function cureFor(path: string, { selection }: FoundSkill, index: SourceIndex): Promise<string | undefined> {
  if (path === '' || path.split('/').some(isNeverServed)) return undefined;
  const { kind } = (await index.content?.openTree?.().resolve(path)) ?? {};
  if (kind !== 'file' && kind !== 'folder') return undefined;
  return selection.shares(path)
    ? "The source's share setting covers it, but it belongs to another plugin or skill. Copy it in."
    : `To serve it with the skill, add ${quoted(path)} to the source's share setting (--share), or copy it in.`;
}

export function surroundingsOf({ found, files, instructions }: LoadedSkill, reader: Reader): Surroundings {
  const index = reader.view({ source: found.source }).shelves[0]!.index!;
  const isAlone = found.path === '.';
  const known = new LRUCache<FoundSkill, SkillPaths>({ max: REMEMBERED_NEIGHBOURS });

  async function pathsOf(skill: FoundSkill): Promise<Neighbour> {
    try {
      const paths =
        known.get(skill) ?? new SkillPaths((await reader.open(skill.name, { source: skill.source })).files.keys());
      known.set(skill, paths);
      return paths;
    } catch (error) {
      // That skill has a diagnostic of its own, and the link may be sound once it is mended.
      if (hasCode(error, 'skill_invalid') || hasCode(error, 'skill_denied')) return 'unknown';
      throw error;
    }
  }

  return {
    own: new SkillPaths(files.keys()),
    layout: new Layout({
      path: found.path,
      pluginPath: found.pluginPath,
      instructions,
      resources: [...files.values()],
    }),
    isAlone,
    async sibling(name) {
      const owner = siblingOf(found, name, reader);
      return owner ? pathsOf(owner.skill) : isAlone ? 'unknown' : undefined;
    },
    async skillAround(path) {
      const skill = [...ancestorsOf(path), path].map((folder) => ownerAt(folder, index)).findLast(Boolean);
      return skill && { skill: await pathsOf(skill), rest: pathWithin(skill.path, path)! };
    },
    cureFor: (path) => cureFor(path, found, index),
  };
}
