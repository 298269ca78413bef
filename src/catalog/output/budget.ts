import { estimateTokenCount } from 'tokenx';
import type { SkillSummary } from '../../contract/api.js';
import { availableSkillsBlock, skillElement } from '../../contract/prompts.js';

/** The leading entries of a list, with their prompt block and its estimated size. */
interface FittedList {
  skills: SkillSummary[];
  block: string;
  tokens: number;
}

const isShown = ({ modelInvocable }: SkillSummary) => modelInvocable !== false;

/** `offered` counts all the skills that a model could be shown, on this page or not. */
export function blockOf(skills: SkillSummary[], offered: number): string {
  return availableSkillsBlock(skills, offered - skills.filter(isShown).length);
}

/** The leading entries whose block fits. If not even the note on what is left out fits, the block is empty. */
export function withinBudget(budget: number, skills: SkillSummary[], offered: number): FittedList {
  // The entries' own sizes give an upper bound cheaply; the whole block, with its wrapper, then decides.
  let count = 0;
  for (let spent = 0; count < skills.length; count++) {
    spent += isShown(skills[count]!) ? estimateTokenCount(skillElement(skills[count]!)) : 0;
    if (spent > budget) break;
  }
  const measure = (size: number) => {
    const block = blockOf(skills.slice(0, size), offered);
    return { skills: skills.slice(0, size), block, tokens: estimateTokenCount(block) };
  };
  let best: FittedList = { skills: [], block: '', tokens: 0 };
  for (let low = 0, high = count, size = count; low <= high; size = (low + high) >>> 1) {
    const excerpt = measure(size);
    if (excerpt.tokens <= budget) [best, low] = [excerpt, size + 1];
    else high = size - 1;
  }
  return best;
}
