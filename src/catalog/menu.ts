import { LRUCache } from 'lru-cache';
import type { Menu, MenuLimits } from '../contract/menu.js';
import { buildMenu } from '../search/menu.js';
import { deprecationOf, isInvocable } from '../skill/marks.js';
import type { View } from './view.js';

/** Callers choose the limits, and a backend, the tools and MCP each use one. */
const MAX_MENUS_OF_A_VIEW = 4;

/** The skills of a view that a model may use, in the richest form that fits. */
export async function menuOfView(view: View, { budget, maxCharacters }: MenuLimits): Promise<Menu> {
  const menus = view.memo('menus', () => new LRUCache<string, Menu>({ max: MAX_MENUS_OF_A_VIEW }));
  const key = `${budget} ${maxCharacters}`;
  let menu = menus.get(key);
  if (!menu) {
    const skills = view.listed.filter(({ version }) => isInvocable(version)).map((skill) => ({
      name: skill.name,
      description: skill.version.header.description,
      plugin: skill.plugin,
      deprecated: deprecationOf(skill.version),
    }));
    menus.set(key, (menu = await buildMenu(skills, { budget, maxCharacters }, view.missingSources)));
  }
  return menu;
}
