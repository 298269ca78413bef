import { estimateTokenCount } from 'tokenx';
import { availableSkillsBlock } from '../contract/prompts.js';
import { pace } from '../runtime/pace.js';
import { isInvocable } from '../skill/marks.js';
import { summaryOf } from './answers.js';
import type { View } from './view.js';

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
