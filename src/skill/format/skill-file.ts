import { decodeText, NOT_UTF8 } from '../../contract/text.js';
import { checkFields, servedName, type NameRules } from './fields.js';
import { isRefusal, refusal, warning, type Finding } from '../finding.js';
import { parseFrontmatter } from './frontmatter.js';
import { splitFrontmatter, type Split } from './split.js';

/** What discovery knows of a skill. It has no field for instructions. */
export interface SkillHeader {
  /** As served. Under lenient names the frontmatter may have another, or none. */
  name: string;
  description: string;
  frontmatter: Record<string, unknown>;
}

export interface HeaderReading {
  /** Absent when the skill is refused. */
  header?: SkillHeader;
  /** Under lenient names, the one that a refused skill would have. It must not pass to another source. */
  name?: string;
  findings: Finding[];
}

export interface Body {
  instructions: string;
  /** The line of SKILL.md on which the instructions start. */
  firstLine: number;
}

export const BAD_ENCODING = refusal('encoding', `SKILL.md ${NOT_UTF8}.`);

const decode = (bytes: Buffer) => decodeText(bytes)?.replaceAll('\r\n', '\n');

function explainMissing(bytes: Buffer, split: Exclude<Split, { kind: 'found' }>): Finding {
  if (split.kind === 'too-large') {
    return refusal(
      'limit-exceeded',
      'The frontmatter is over 64 KiB. Close it with a "---" line, and move long text below that.',
    );
  }
  if (split.kind === 'unclosed') {
    return refusal('frontmatter-missing', 'The frontmatter is never closed. End it with a line of only "---".', {
      line: split.line,
    });
  }
  // The bytes may end in half a character, so only their first line is judged.
  if (decodeText(bytes.subarray(0, bytes.indexOf('\n') + 1)) === undefined) return BAD_ENCODING;
  const message = bytes.toString('latin1', 0, 8).includes('---\r')
    ? 'SKILL.md ends its lines with a bare carriage return. Save it with LF or CRLF line ends.'
    : 'SKILL.md does not start with frontmatter. Begin it with a line of only "---", then name and description, then "---" again.';
  return refusal('frontmatter-missing', message, { line: split.kind === 'unopened' ? split.line : 1 });
}

export function holdsFrontmatter(firstBytes: Buffer): boolean {
  return splitFrontmatter(firstBytes, false).kind !== 'incomplete';
}

/** A SKILL.md to the end of its frontmatter, if it has one. */
export function throughFrontmatter(bytes: Buffer): Buffer | undefined {
  const split = splitFrontmatter(bytes, true);
  return split.kind === 'found' ? bytes.subarray(0, split.bodyStart) : undefined;
}

/** Judges a SKILL.md by its frontmatter. `bytes` is the whole file, or a start of it that `holdsFrontmatter`. */
export function readHeader(bytes: Buffer, rules: NameRules): HeaderReading {
  const split = splitFrontmatter(bytes, true);
  if (split.kind !== 'found') return { findings: [explainMissing(bytes, split)] };
  const yaml = decode(bytes.subarray(split.yamlStart, split.yamlEnd));
  if (yaml === undefined) return { findings: [BAD_ENCODING] };

  const { fields, findings, lineOf } = parseFrontmatter(yaml, split.openingLine + 1);
  if (split.openingLine > 1) {
    const message =
      'Blank lines stand before the frontmatter. Remove them, since other clients need "---" on the first line.';
    findings.unshift(warning('blank-before-frontmatter', message, { line: 1 }));
  }
  if (!fields) return { findings };

  for (const key of ['name', 'description']) {
    const value = fields[key];
    if (typeof value === 'string') fields[key] = value.trim();
  }
  findings.push(...checkFields(fields, rules, lineOf));
  if (findings.some(isRefusal))
    return { findings, name: (rules.lenientNames && servedName(fields, rules.folderName)) || undefined };
  return {
    header: {
      name: servedName(fields, rules.folderName),
      description: fields.description as string,
      frontmatter: fields,
    },
    findings,
  };
}

/** The text after the frontmatter of a whole SKILL.md, or undefined if it has none or is not UTF-8. */
export function readBody(bytes: Buffer): Body | undefined {
  const split = splitFrontmatter(bytes, true);
  const body = split.kind === 'found' ? decode(bytes.subarray(split.bodyStart)) : undefined;
  if (split.kind !== 'found' || body === undefined) return undefined;
  const before = bytes.toString('latin1', 0, split.bodyStart) + body.slice(0, body.length - body.trimStart().length);
  return { instructions: body.trim(), firstLine: before.split('\n').length };
}
