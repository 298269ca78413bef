import { LRUCache } from 'lru-cache';
import { audienceOf, limitedTo, type Audience } from '../catalog/names/audience.js';
import type { AccessSettings } from '../config/schema.js';

const MAX_GRANTS = 1000;

/** The union of the rules that apply to a caller. */
export interface Grant {
  /** The patterns, as the config has them. */
  allow: readonly string[];
  audience: Audience;
  isOperator: boolean;
  hasRules: boolean;
}

export const isSameGrant = (a: Grant, b: Grant) => a.audience.key === b.audience.key && a.isOperator === b.isOperator;

/** What both grants allow. `allow` stays that of the first. */
export function commonGrant(first: Grant, second: Grant): Grant {
  if (isSameGrant(first, second)) return first;
  const audience = limitedTo(second.audience, first.audience);
  return { ...first, audience, isOperator: first.isOperator && second.isOperator };
}

export class Rules {
  readonly #numbersByGroup = new Map<string, number[]>();
  /** By the numbers of their rules. Compiling the patterns would cost a token's request more than its signature does. */
  readonly #grants = new LRUCache<string, Grant>({ max: MAX_GRANTS });

  constructor(private readonly rules: AccessSettings['rules']) {
    for (const [number, { groups }] of rules.entries()) {
      for (const group of groups) {
        if (!this.#numbersByGroup.has(group)) this.#numbersByGroup.set(group, []);
        this.#numbersByGroup.get(group)!.push(number);
      }
    }
  }

  grantFor(groups: readonly string[]): Grant {
    const numbers = [...new Set(groups.flatMap((group) => this.#numbersByGroup.get(group) ?? []))].sort(
      (a, b) => a - b,
    );
    const key = numbers.join();
    let grant = this.#grants.get(key);
    if (!grant) {
      const rules = numbers.map((number) => this.rules[number]!);
      const allow = [...new Set(rules.flatMap((rule) => rule.allow))];
      const isOperator = rules.some(({ operator }) => operator);
      grant = { allow, audience: audienceOf(allow), isOperator, hasRules: rules.length > 0 };
      this.#grants.set(key, grant);
    }
    return grant;
  }
}
