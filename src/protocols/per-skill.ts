import type { Reader } from '../catalog/reader.js';
import type { ErrorCode } from '../contract/error-codes.js';
import { CatalogError } from '../contract/errors.js';
import type { FoundSkill, ServedSkill } from '../skill/inspect.js';
import type { SkillHandle } from '../catalog/handle.js';
import { untilSettled } from '../catalog/recovery.js';
import { forEachPaced, visitPaced } from '../runtime/pace.js';

const SKILLS_AT_ONCE = 32;
// Such a skill is served by no route, so a listing without it is still complete.
const NOT_SERVED = new Set<ErrorCode>(['skill_invalid', 'skill_denied', 'skill_not_found']);

/** Where values outlast the process. */
export interface Keeper<Value> {
  find(skill: ServedSkill): Promise<Value | undefined>;
  keep(skill: SkillHandle, value: Value): Promise<void>;
}

/**
 * What a protocol says of a skill, worked out once for each version and kept as long as that version is.
 * It is the same for every caller: who may see it is settled by the view that the skill came from.
 */
export class PerSkill<Value extends object> {
  readonly #known = new WeakMap<FoundSkill, Value | Promise<Value>>();
  readonly #finding = new Map<FoundSkill, Promise<Value | undefined>>();

  constructor(private readonly derive: (skill: SkillHandle, reader: Reader) => Promise<Value>) {}

  async of(skill: SkillHandle, reader: Reader, keeper?: Keeper<Value>): Promise<Value> {
    const known = this.#known.get(skill.found);
    if (known) return known;
    const deriving = this.derive(skill, reader);
    this.#known.set(skill.found, deriving);
    try {
      const value = await deriving;
      this.#known.set(skill.found, value);
      await keeper?.keep(skill, value);
      return value;
    } catch (error) {
      this.#known.delete(skill.found);
      throw error;
    }
  }

  /** In the order given. A read that fails, fails the whole: a client would take a gap for a deleted skill. */
  async ofAll(skills: readonly ServedSkill[], reader: Reader, keeper?: Keeper<Value>): Promise<Value[]> {
    const values: (Value | undefined)[] = [];
    // By how many are worth reading at once. More than that would only keep their bytes in memory for longer.
    const missing = new Map<number, number[]>();
    await forEachPaced(skills, (found) => {
      const value = this.#settled(found);
      const index = values.push(value) - 1;
      if (value) return;
      const width = Math.min(SKILLS_AT_ONCE, found.openTree().parallelism);
      if (!missing.get(width)?.push(index)) missing.set(width, [index]);
    });
    const fill = async (index: number) => {
      const found = skills[index]!;
      values[index] =
        this.#settled(found) ??
        (keeper && (await this.#find(found, keeper))) ??
        (await this.#load(found, reader, keeper));
    };
    for (const [width, indexes] of missing) await visitPaced(indexes, width, fill);
    return values.filter((value) => value !== undefined);
  }

  #settled(found: ServedSkill): Value | undefined {
    const known = this.#known.get(found);
    return known instanceof Promise ? undefined : known;
  }

  /** Listings that are built side by side share one look. */
  async #find(found: ServedSkill, keeper: Keeper<Value>): Promise<Value | undefined> {
    const finding = this.#finding.get(found) ?? keeper.find(found).finally(() => this.#finding.delete(found));
    this.#finding.set(found, finding);
    const value = await finding;
    if (value) this.#known.set(found, value);
    return value;
  }

  async #load({ name, source }: ServedSkill, reader: Reader, keeper?: Keeper<Value>): Promise<Value | undefined> {
    try {
      return await untilSettled(async () => this.of(await reader.open(name, { source }), reader, keeper));
    } catch (error) {
      if (error instanceof CatalogError && NOT_SERVED.has(error.code)) return undefined;
      throw new CatalogError('unavailable', `The listing needs "${name}", which cannot be read now. Try again.`, {
        cause: error instanceof CatalogError ? (error.cause ?? error) : error,
      });
    }
  }
}
