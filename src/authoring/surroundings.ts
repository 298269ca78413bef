import type { Entry, ServedEntry } from '../catalog/entry.js';
import type { SkillHandle } from '../catalog/handle.js';
import type { Reader } from '../catalog/reader.js';
import type { SourceIndex } from '../catalog/source-index.js';
import { hasCode } from '../contract/errors.js';
import { quoted } from '../skill/finding.js';
import { ancestorsOf, pathWithin } from '../skill/tree.js';
import { isNeverServed } from '../contract/withheld.js';
import { SkillTree } from '../tools/layout.js';
import { SkillPaths, type Neighbour, type Surroundings } from './references.js';

/** The skill that `../<name>` means to the agent tools: in the skill's own source first, and never in another plugin. */
function siblingOf({ source, plugin }: Entry, name: string, reader: Reader): Entry | undefined {
  const written = plugin === undefined ? name : `${plugin}:${name}`;
  const far = reader.view().find(written)?.skill;
  return (
    reader.view({ source }).find(written)?.skill ?? (plugin === undefined || far?.plugin === plugin ? far : undefined)
  );
}

async function cureFor(path: string, { version }: ServedEntry, index: SourceIndex): Promise<string | undefined> {
  if (path === '' || path.split('/').some(isNeverServed)) return undefined;
  const { kind } = (await index.content?.openTree?.().resolve(path)) ?? {};
  if (kind !== 'file' && kind !== 'folder') return undefined;
  return version.rules.shares(path)
    ? "The source's share setting covers it, but it belongs to another plugin or skill. Copy it in."
    : `To serve it with the skill, add ${quoted(path)} to the source's share setting (--share), or copy it in.`;
}

async function pathsOf({ name, source }: Entry, reader: Reader): Promise<Neighbour> {
  try {
    return await reader.withSkill(name, { source }, (skill) =>
      reader.derive(skill, 'skill paths', async ({ files }) => new SkillPaths(files.keys())),
    );
  } catch (error) {
    // That skill has a diagnostic of its own, and the link may be sound once it is mended.
    if (hasCode(error, 'skill_invalid') || hasCode(error, 'skill_denied')) return 'unknown';
    throw error;
  }
}

export function surroundingsOf({ entry, files, instructions }: SkillHandle, reader: Reader): Surroundings {
  const index = reader.view({ source: entry.source }).sources[0]!;
  const isAlone = entry.path === '.';
  return {
    own: new SkillPaths(files.keys()),
    layout: new SkillTree({
      path: entry.path,
      pluginPath: entry.version.pluginPath,
      instructions,
      resources: [...files.values()],
    }),
    isAlone,
    async sibling(name) {
      const sibling = siblingOf(entry, name, reader);
      return sibling ? pathsOf(sibling, reader) : isAlone ? 'unknown' : undefined;
    },
    async skillAround(path) {
      const around = [...ancestorsOf(path), path].map((folder) => index.entryAt(folder));
      const skill = around.findLast((entry) => entry !== undefined && index.isNamed(entry));
      const rest = skill && pathWithin((skill.current ?? skill).path, path);
      return skill && { skill: await pathsOf(skill, reader), rest: rest! };
    },
    cureFor: (path) => cureFor(path, entry, index),
  };
}
