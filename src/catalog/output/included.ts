import { posix } from 'node:path';
import { startOf } from '../../contract/text.js';
import { examplesIn, MAX_QUERIES_FILE_BYTES } from '../../search/examples.js';
import { QUERIES_FILE } from '../../skill/files/partial-reads.js';
import type { SkillHandle } from '../handle.js';

const MAX_EXAMPLE_LENGTH = 1000;

/** Of a skill's outside paths, those that can name another skill, in whichever source it lies. */
export function siblingLinksOf({ entry }: SkillHandle, outsidePaths: readonly string[]): string[] {
  const links = outsidePaths.map((path) => posix.relative(`/${entry.path}`, `/${path}`));
  return links.filter((link) => /^\.\.\/[a-z0-9-]+(?:\/|$)/.test(link));
}

/** The requests that should trigger a skill. */
export async function examplesOf(skill: SkillHandle): Promise<string[]> {
  const file = skill.files.get(QUERIES_FILE);
  if (!file || file.size > MAX_QUERIES_FILE_BYTES) return [];
  return examplesIn(await skill.bytes(file)).map((request) => startOf(request, MAX_EXAMPLE_LENGTH));
}
