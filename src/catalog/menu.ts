import { LRUCache } from 'lru-cache';
import type { Menu, MenuLimits } from '../contract/menu.js';
import { buildMenu } from '../search/menu.js';
import { deprecationOf, isInvocable } from '../skill/marks.js';
import type { View } from './view.js';

/** Callers choose the limits, and a backend, the tools and MCP each use one. */
const MAX_MENUS_OF_A_VIEW = 4;

const kept = new WeakMap<View, LRUCache<string, Menu>>();

/** The skills of a view that a model may use, in the richest form that fits. */
export async function menuOfView(view: View, { budget, maxCharacters }: MenuLimits): Promise<Menu> {
  if (!kept.has(view)) kept.set(view, new LRUCache({ max: MAX_MENUS_OF_A_VIEW }));
  const menus = kept.get(view)!;
  const key = `${budget} ${maxCharacters}`;
  let menu = menus.get(key);
  if (!menu) {
    const skills = view.listed.filter(isInvocable).map((skill) => ({
      name: skill.name,
      description: skill.header.description,
      plugin: skill.plugin,
      deprecated: deprecationOf(skill),
    }));
    const missing = view.shelves.filter(({ index }) => !index).map(({ source }) => source.id);
    menus.set(key, (menu = await buildMenu(skills, { budget, maxCharacters }, missing)));
  }
  return menu;
}
