import { byteOrder } from '../../contract/names.js';
import type { SkillVersion } from '../skill.js';
import { depthOf } from '../tree.js';

const isHidden = (path: string) => Number(/(^|\/)\.[^/]/.test(path));

/** Orders the folders that claim one name in one source, the winner first. */
export function byPrecedence(a: string, b: string): number {
  return isHidden(a) - isHidden(b) || depthOf(a) - depthOf(b) || byteOrder(a, b);
}

const IN_FIXTURES =
  /(^|\/)[._]*(tests?|(test[-_]?)?fixtures?|test[-_]?data|(skill[-_])?templates?|examples?|samples?)_*\//i;
const PRIORITY = { lenient: 1, nested: 2, fixture: 4, linked: 8 };

/** A skill's place in a clash of names within its source. The lowest wins, and a proper skill has 0. */
export function priorityOf({ name, folderName, header, isNested, isLinked, path }: SkillVersion): number {
  const isLenient = name !== folderName || (header !== undefined && header.frontmatter.name !== name);
  return (
    (isLenient ? PRIORITY.lenient : 0) +
    (isNested ? PRIORITY.nested : 0) +
    (isLinked ? PRIORITY.linked : 0) +
    (IN_FIXTURES.test(path) ? PRIORITY.fixture : 0)
  );
}
