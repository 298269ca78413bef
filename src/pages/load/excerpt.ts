import type { Diagnostic } from '../../contract/api.js';
import { clipped } from '../../contract/text.js';
import { isSkillFileName, type SkillVersion } from '../../skill/skill.js';
import { KIB, LIMITS } from '../../skill/limits.js';
import { locateSkillFile } from '../../skill/files/partial-reads.js';
import type { Excerpt } from '../model/problems.js';
import { textOf } from '../text/plain-text.js';

const LINES_BEFORE = 2;
const LINES_AFTER = 1;
const MAX_LINE_LENGTH = 240;
const MAX_BYTES = LIMITS.frontmatterBytes + KIB;

async function startOfSkillFile(found: SkillVersion): Promise<Buffer | undefined> {
  const file = await locateSkillFile(found);
  // After an edit, the diagnostic's line is no longer this file's.
  if (file.stamp !== found.stamp) return undefined;
  return (await file.read((bytes) => bytes.length >= MAX_BYTES)).subarray(0, MAX_BYTES);
}

/** The lines around the first fault that keeps a skill from being served. A file that is out of reach gives none. */
export async function linesAroundFault(found: SkillVersion, diagnostics: Diagnostic[]): Promise<Excerpt | undefined> {
  const fault = diagnostics.find(({ level, line, file = '' }) => level === 'error' && line && isSkillFileName(file));
  const bytes = fault && (await startOfSkillFile(found).catch(() => undefined));
  if (!fault?.line || !bytes?.length) return undefined;
  const faultLine = fault.line;
  const firstLine = Math.max(1, faultLine - LINES_BEFORE);
  const lines = textOf(bytes)
    .split('\n', faultLine + LINES_AFTER)
    .slice(firstLine - 1);
  return { firstLine, faultLine, lines: lines.map((line) => clipped(line, MAX_LINE_LENGTH)) };
}
