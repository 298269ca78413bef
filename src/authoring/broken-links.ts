import { SKILL_FILE } from '../contract/names.js';
import { LIMITS } from '../skill/limits.js';
import { isShared } from '../tools/layout.js';
import { summarizeMarkdown } from './markdown.js';
import { followLink, type Surroundings } from './references.js';

interface LinkableFile {
  path: string;
  mediaType: string;
  size: number;
}

/** As much of a skill as its links need. */
export interface LinkingSkill {
  instructions: string;
  /** The line of SKILL.md on which the instructions start. */
  firstLine: number;
  files: ReadonlyMap<string, LinkableFile>;
  text(path: string): Promise<string>;
}

export interface BrokenLink {
  target: string;
  file: string;
  line: number;
  problem: string;
}

/** Whether a file's links are meant for this skill. A template's, or a shared file's, are for elsewhere. */
export function isOwnMarkdown({ path, mediaType, size }: LinkableFile): boolean {
  const isForElsewhere = /^assets\/|template/i.test(path) || isShared(path);
  return mediaType === 'text/markdown' && size <= LIMITS.skillFileBytes && !isForElsewhere;
}

/** The links that lead nowhere, in the instructions and in the Markdown that they lead to. */
export async function brokenLinksOf(skill: LinkingSkill, surroundings: Surroundings): Promise<BrokenLink[]> {
  const broken: BrokenLink[] = [];
  const reached = new Set([SKILL_FILE]);
  for (const path of reached) {
    const [text, firstLine] = path === SKILL_FILE ? [skill.instructions, skill.firstLine] : [await skill.text(path), 1];
    for (const { target, line } of summarizeMarkdown(text).links) {
      const { file = '', problem } = await followLink(target, path, surroundings);
      if (problem) broken.push({ target, file: path, line: line + firstLine, problem });
      const next = skill.files.get(file);
      if (next && isOwnMarkdown(next)) reached.add(file);
    }
  }
  return broken;
}
