import { hash } from 'node:crypto';
import type { Diagnostic } from '../../contract/api.js';
import { SKILL_FILE } from '../../contract/names.js';
import { readBody } from '../format/skill-file.js';
import type { ServedVersion } from '../skill.js';
import { ChangedError } from '../tree.js';
import type { FileFacts } from './digest.js';
import { skillFileOf, type SkillFile } from './hash-files.js';
import type { LoadedSkill } from './load.js';

/**
 * What a load found, in a form small enough to keep for every skill. With it, a skill that has left the cache is read
 * again without listing a folder or hashing a file.
 */
export interface Outline {
  revision: string;
  diagnostics: Diagnostic[];
  /** A line for the files' stamps, and one for each file. No path that is served holds a control character. */
  files: string;
}

const MAX_FILES = 32;
const FLAGS = ['hasShebang', 'isExecutable', 'looksLikeText'] as const;
const DIGEST_LENGTH = 64;

const stampOf = (files: readonly SkillFile[]) =>
  hash('sha256', files.map(({ content }) => content.stamp).join(), 'base64');

function lineOf(file: SkillFile): string {
  const bits = FLAGS.reduce((sum, flag, at) => sum | (Number(file[flag]) << at), 0);
  return `${file.digest}${bits}${file.path}`;
}

function factsIn(line: string): FileFacts {
  const bits = Number(line[DIGEST_LENGTH]);
  const [hasShebang, isExecutable, looksLikeText] = [(bits & 1) !== 0, (bits & 2) !== 0, (bits & 4) !== 0];
  return { digest: line.slice(0, DIGEST_LENGTH), hasShebang, isExecutable, looksLikeText, isLfsPointer: false };
}

/** Undefined unless the skill is plain: a few files of its own, each at its path and old enough for its stamp to prove it. */
export function outlineOf(skill: LoadedSkill): Outline | undefined {
  const { version, revision, diagnostics, files, isLiteral, withPlaceholders } = skill;
  const all = [...files.values()];
  const isPlain =
    isLiteral && !version.sharing && !version.keepsPlaceholders && !withPlaceholders && all.length <= MAX_FILES;
  if (!isPlain || !all.every(({ content }) => content.settled)) return undefined;
  return { revision, diagnostics, files: [stampOf(all), ...all.map(lineOf)].join('\n') };
}

/** Throws `ChangedError` unless each file is as it was. */
export async function reloadSkill(version: ServedVersion, outline: Outline): Promise<LoadedSkill> {
  const tree = version.openTree();
  const [stamp, ...lines] = outline.files.split('\n');
  const files = new Map<string, SkillFile>();
  for (const line of lines) {
    const path = line.slice(DIGEST_LENGTH + 1);
    files.set(path, skillFileOf({ path, content: await tree.file(path) }, factsIn(line)));
  }
  if (stampOf([...files.values()]) !== stamp) throw new ChangedError();
  const { instructions, firstLine } = readBody(await files.get(SKILL_FILE)!.content.read())!;
  return { version, instructions, firstLine, revision: outline.revision, files, diagnostics: outline.diagnostics };
}
