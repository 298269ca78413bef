import type { CollectionSettings } from '../../config/schema.js';
import type { SkillRef } from '../../contract/scope.js';
import { SkillPattern } from './patterns.js';
import type { SourceIndex } from '../source-index.js';
import type { ScopeFilter } from '../view.js';

/** A named choice of skills from any sources. It narrows what a caller may see, and never adds to it. */
export class CollectionFilter {
  readonly id: string;
  readonly description: string;
  readonly patterns: readonly SkillPattern[];

  constructor({ id, description, skills }: CollectionSettings) {
    this.id = id;
    this.description = description;
    this.patterns = skills.map((text) => new SkillPattern(text));
  }

  selectFrom(visible: readonly SourceIndex[]): ScopeFilter {
    const unlisted = new Set(visible.filter(({ settings }) => settings.unlisted).map(({ id }) => id));
    const reaches = (pattern: SkillPattern, id: string) =>
      pattern.matchesSource(id) && (pattern.namesSource || !unlisted.has(id));
    return {
      sources: visible.filter(({ id }) => this.patterns.some((pattern) => reaches(pattern, id))),
      orderOf: (skill: SkillRef) =>
        this.patterns.findIndex((pattern) => pattern.matches(skill) && reaches(pattern, skill.source)),
    };
  }
}
