import type { Plugins } from '../plugins/plugins.js';
import type { Finding } from '../finding.js';
import type { DiscoveryRules } from './rules.js';
import { ancestorsOf, baseName } from '../tree.js';

const TEST_FOLDER = /^[._]*(tests?|(tests?[-_. ]?)?fixtures?|tests?[-_. ]?data)_*$/i;

export const TEST_SKILL: Finding = {
  level: 'info',
  code: 'test-skill',
  message:
    "This skill lies under a folder of tests, and is not served. To serve it, name it in the source's include setting (--include) or in a manifest outside that folder.",
};

/** The folders of tests above a path, the outermost first. */
export function testFoldersAbove(path: string): string[] {
  return ancestorsOf(path).filter((folder) => TEST_FOLDER.test(baseName(folder)));
}

/** Whether the skill in this folder is only some test's input: it lies among tests, and nothing outside them names it. */
export function isTestInput(skill: string, rules: DiscoveryRules, plugins: Plugins | undefined): boolean {
  const tests = testFoldersAbove(skill);
  if (tests.length === 0 || rules.includesByName(skill, [...tests, skill].map(baseName))) return false;
  const outside = plugins?.outside(tests[0]!);
  // An entry whose plugin lies among the tests names all of that plugin's skills, but not its own tests.
  const isInNamedPlugin = (outside?.rootAbove(skill)?.length ?? 0) >= tests.at(-1)!.length;
  return !isInNamedPlugin && !outside?.names(skill, false);
}
