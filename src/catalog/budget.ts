import { estimateTokenCount } from 'tokenx';
import type { SkillSummary } from '../contract/api.js';
import { availableSkillsBlock, skillElement } from '../contract/prompts.js';

export interface Menu {
  skills: SkillSummary[];
  /** The prompt block for `skills`. */
  block: string;
}

const isShown = ({ modelInvocable }: SkillSummary) => modelInvocable !== false;

/** `offered` counts all the skills that a model could be shown, on this page or not. */
export function menuOf(skills: SkillSummary[], offered: number): Menu {
  return { skills, block: availableSkillsBlock(skills, offered - skills.filter(isShown).length) };
}

/** The leading entries whose block fits. If not even the note on what is left out fits, the block is empty. */
export function menuWithin(budget: number, skills: SkillSummary[], offered: number): Menu & { tokens: number } {
  // The entries' own sizes give an upper bound cheaply; the whole block, with its wrapper, then decides.
  let count = 0;
  for (let spent = 0; count < skills.length; count++) {
    spent += isShown(skills[count]!) ? estimateTokenCount(skillElement(skills[count]!)) : 0;
    if (spent > budget) break;
  }
  const measure = (size: number) => {
    const menu = menuOf(skills.slice(0, size), offered);
    return { ...menu, tokens: estimateTokenCount(menu.block) };
  };
  let best = { skills: [] as SkillSummary[], block: '', tokens: 0 };
  for (let low = 0, high = count, size = count; low <= high; size = (low + high) >>> 1) {
    const menu = measure(size);
    if (menu.tokens <= budget) [best, low] = [menu, size + 1];
    else high = size - 1;
  }
  return best;
}
