import { ownNameOf, type SkillRef } from '../../contract/scope.js';

/** Matches left to right without backtracking, so no pattern can make a name slow to test. */
export function globMatcher(pattern: string): (text: string) => boolean {
  const [first = '', ...inner] = pattern.split('*');
  const last = inner.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first)) return false;
    let at = first.length;
    for (const part of inner) {
      at = text.indexOf(part, at);
      if (at === -1) return false;
      at += part.length;
    }
    return text.length - last.length >= at && text.endsWith(last);
  };
}

/** `<source>/<listed name>` or `<source>/<plugin>:<own name>`, as rules and collections write it. */
export class SkillPattern {
  readonly matchesSource: (id: string) => boolean;
  /** False for a bare `*`, which in a collection does not reach an unlisted source. */
  readonly namesSource: boolean;
  readonly #matchesPlugin: ((plugin: string) => boolean) | undefined;
  readonly #matchesName: (name: string) => boolean;

  constructor(readonly text: string) {
    const [source = '', skill = ''] = text.split('/');
    const colon = skill.indexOf(':');
    this.matchesSource = globMatcher(source);
    this.namesSource = /[^*]/.test(source);
    this.#matchesPlugin = colon === -1 ? undefined : globMatcher(skill.slice(0, colon));
    this.#matchesName = globMatcher(skill.slice(colon + 1));
  }

  matches(skill: SkillRef): boolean {
    if (!this.matchesSource(skill.source)) return false;
    if (!this.#matchesPlugin) return this.#matchesName(skill.name);
    return skill.plugin !== undefined && this.#matchesPlugin(skill.plugin) && this.#matchesName(ownNameOf(skill));
  }
}
