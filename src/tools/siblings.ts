import type { Activation } from '../contract/api.js';
import { hasCode, type CatalogError } from '../contract/errors.js';
import { isName } from '../contract/names.js';
import type { Conversation } from './conversation.js';
import type { TextRange } from './excerpt.js';
import type { SkillTree, LinkReading } from './layout.js';
import { climbs } from './links.js';
import { SkillFiles } from './skill-files.js';

const IN_SIBLING = /^\.\.\/([^/]+)(?:\/(.*))?$/s;
const MAX_SKILL_DEPTH = 16;

/** Follows links from one skill into others. Each is a new lookup, so access, denials and the scope all apply to it. */
export class Siblings {
  /** Why the nearest miss failed. */
  failure: CatalogError | undefined;

  constructor(
    private readonly conversation: Conversation,
    private readonly from: Activation,
    private readonly wanted: TextRange,
  ) {}

  /** `../<name>/…` goes by name, as it does once skills are installed side by side. It stays in its plugin. */
  async readByName(readings: readonly LinkReading[]): Promise<string | undefined> {
    const pathsByName = new Map<string, Set<string>>();
    for (const { target } of readings) {
      const [, name = '', path = ''] = IN_SIBLING.exec(target) ?? [];
      if (isName(name)) pathsByName.set(name, (pathsByName.get(name) ?? new Set<string>()).add(path));
    }
    for (const [name, paths] of pathsByName) {
      const text = await this.#inNearestSource(name, [...paths]);
      if (text !== undefined) return text;
    }
    return undefined;
  }

  /** For a skill that lies elsewhere in the source, or in a folder of another name. It costs a list of the source. */
  async readByPath(readings: readonly LinkReading[], layout: SkillTree): Promise<string | undefined> {
    const paths = new Set(readings.flatMap(({ target }) => (climbs(target) && layout.inSource(target)) || []));
    if (paths.size === 0) return undefined;
    const { reader, scope } = this.conversation;
    // A collection may have chosen the same skill from another source.
    const skills = await reader.discover(scope.collection === undefined ? { source: this.from.source } : {});
    const byFolder = new Map(skills.map((skill) => [skill.path.normalize(), skill]));
    for (const parts of [...paths].map((path) => path.normalize().split('/'))) {
      const depth =
        parts.slice(0, MAX_SKILL_DEPTH).findLastIndex((_, at) => byFolder.has(parts.slice(0, at + 1).join('/'))) + 1;
      const skill = byFolder.get(parts.slice(0, depth).join('/'));
      if (!skill) continue;
      const files = await SkillFiles.open(this.conversation, skill.name, { source: skill.source });
      const text = await this.#read(files, [parts.slice(depth).join('/')]);
      if (text !== undefined) return text;
    }
    return undefined;
  }

  /** The linking skill's own source comes first, so that a preview's link gives the preview's file. */
  async #inNearestSource(name: string, paths: string[]): Promise<string | undefined> {
    const { plugin } = this.from;
    for (const source of [this.from.source, undefined]) {
      try {
        const files = await SkillFiles.open(this.conversation, plugin ? `${plugin}:${name}` : name, { source });
        // Where the plugin is unknown, the catalog drops the prefix for a skill that has none.
        if (plugin && source === undefined && (await files.activation()).plugin !== plugin) return undefined;
        return await this.#read(files, paths);
      } catch (error) {
        if (!hasCode(error, 'skill_not_found')) throw error;
        if (source === undefined) this.failure ??= error;
      }
    }
    return undefined;
  }

  async #read(files: SkillFiles, paths: string[]): Promise<string | undefined> {
    const text = (await files.read(paths, this.wanted)) ?? (await files.readInAnyCase(paths, this.wanted));
    this.failure = files.missing ?? this.failure;
    return text;
  }
}
