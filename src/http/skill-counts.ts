import type { SkillRef } from '../contract/scope.js';
import { pace } from '../runtime/pace.js';

const SKILLS_IN_A_SLICE = 1000;

/** A counter for each skill. It is 0, and not absent, for a skill that nobody has used. */
export class SkillCounts {
  /** By source, then by name. */
  readonly #counts = new Map<string, Map<string, number>>();

  constructor(
    private readonly name: string,
    private readonly help: string,
  ) {}

  add(source: string, skill: string): void {
    let counts = this.#counts.get(source);
    if (!counts) this.#counts.set(source, (counts = new Map<string, number>()));
    counts.set(skill, (counts.get(skill) ?? 0) + 1);
  }

  /** Writes the lines in slices. A large catalog has megabytes of them, which prom-client would render in one stall. */
  async *render(lists: readonly (readonly SkillRef[])[]): AsyncGenerator<string> {
    yield `\n# HELP ${this.name} ${this.help}\n# TYPE ${this.name} counter\n`;
    const lineOf = ({ source, name }: SkillRef) =>
      `${this.name}{source="${source}",skill="${name}"} ${this.#counts.get(source)?.get(name) ?? 0}\n`;
    for (const skills of lists) {
      for (let start = 0; start < skills.length; start += SKILLS_IN_A_SLICE) {
        await pace();
        yield skills
          .slice(start, start + SKILLS_IN_A_SLICE)
          .map(lineOf)
          .join('');
      }
    }
  }
}
