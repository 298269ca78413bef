import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import { summaryOf } from '../../catalog/output/answers.js';
import { menuTokensOf } from '../../catalog/output/menu.js';
import type { View } from '../../catalog/view.js';
import { skillElement } from '../../contract/prompts.js';
import { locateSkillFile } from '../../skill/files/partial-reads.js';
import { visitPaced } from '../../runtime/pace.js';
import type { Cost } from '../model/catalog.js';

const BYTES_PER_TOKEN = 4;
const SAMPLE_SIZE = 500;
const READ_AHEAD = 16;

async function estimate(view: View, baseUrl: string): Promise<Cost | undefined> {
  const { listed, scope } = view;
  const size = Math.min(listed.length, SAMPLE_SIZE);
  const sample = Array.from({ length: size }, (_, index) => listed[Math.floor((index * listed.length) / size)]!);
  let [menuBytes, fileBytes, measured] = [0, 0, 0];
  await visitPaced(sample, READ_AHEAD, async (skill) => {
    // A skill that is changing or out of reach is no reason to fail the list.
    const file = await locateSkillFile(skill.version).catch(() => undefined);
    if (!file) return;
    measured++;
    fileBytes += file.size;
    if (isInvocable(skill.version))
      menuBytes += Buffer.byteLength(skillElement(summaryOf(skill, baseUrl, scope.source !== undefined)));
  });
  if (measured === 0) return undefined;
  const tokens = (bytes: number) => Math.round((bytes * listed.length) / measured / BYTES_PER_TOKEN);
  // A collection's menu has been counted for its card, and the two figures should agree.
  const menu = scope.collection === undefined ? tokens(menuBytes) : await menuTokensOf(view, baseUrl);
  return { menu, everything: tokens(fileBytes), measured };
}

/** Worked out once for each view, from the sizes of evenly spaced skills. No instructions are read. */
export function costOf(view: View, baseUrl: string): Promise<Cost | undefined> {
  return view.memo('cost', () => estimate(view, baseUrl));
}
