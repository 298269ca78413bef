import { LRUCache } from 'lru-cache';
import { estimateTokenCount } from 'tokenx';
import type { Menu, MenuLimits } from '../../contract/menu.js';
import { availableSkillsBlock } from '../../contract/prompts.js';
import { pace } from '../../runtime/pace.js';
import { buildMenu } from '../../search/menu.js';
import { deprecationOf, isInvocable } from '../../skill/format/frontmatter-flags.js';
import { summaryOf } from './answers.js';
import type { View } from '../view.js';

/** Callers choose the limits, and a backend, the tools and MCP each use one. */
const MAX_MENUS_OF_A_VIEW = 4;

/** The skills of a view that a model may use, in the richest form that fits. */
export async function menuOfView(view: View, { budget, maxCharacters }: MenuLimits): Promise<Menu> {
  const menus = view.memo('menus', () => new LRUCache<string, Menu>({ max: MAX_MENUS_OF_A_VIEW }));
  const key = `${budget} ${maxCharacters}`;
  let menu = menus.get(key);
  if (!menu) {
    const skills = view.listed
      .filter(({ version }) => isInvocable(version))
      .map((skill) => ({
        name: skill.name,
        description: skill.version.header.description,
        plugin: skill.plugin,
        deprecated: deprecationOf(skill.version),
      }));
    menus.set(key, (menu = await buildMenu(skills, { budget, maxCharacters }, view.missingSources)));
  }
  return menu;
}

const SKILLS_IN_A_SLICE = 100;

async function count(view: View, baseUrl: string): Promise<number> {
  const offered = view.listed.filter(({ version }) => isInvocable(version));
  let tokens = 0;
  for (let start = 0; start < offered.length; start += SKILLS_IN_A_SLICE) {
    await pace();
    const entries = offered.slice(start, start + SKILLS_IN_A_SLICE).map((skill) => summaryOf(skill, baseUrl, true));
    tokens += estimateTokenCount(availableSkillsBlock(entries));
  }
  return tokens;
}

/** The estimated size of a scope's `<available_skills>` block. */
export function menuTokensOf(view: View, baseUrl: string): Promise<number> {
  return view.memo(`menu tokens ${baseUrl}`, () => count(view, baseUrl));
}
