import { isMap, isScalar, type ParsedNode } from 'yaml';
import { quoted, refusal, warning, type Finding } from '../finding.js';
import { findFault } from './yaml-faults.js';
import { readPlainYaml } from './yaml-plain.js';
import { repairYaml } from './yaml-repair.js';
import { parseSyntax, YamlProblem } from './yaml-syntax.js';
import { readFields } from './yaml-values.js';

export interface Frontmatter {
  /** Absent when the YAML is refused. */
  fields?: Record<string, unknown>;
  findings: Finding[];
  /** The line of the file on which a top-level key stands. */
  lineOf: (key: string) => number | undefined;
}

function pairOf(root: ParsedNode | null, key: string) {
  return isMap(root) ? root.items.find((pair) => isScalar(pair.key) && pair.key.source === key) : undefined;
}

/** YAML drops everything from " #". Authors who write "#4" mean text, and those who write "# note" a comment. */
function readPastHash(root: ParsedNode | null, text: string): { description: string; isCut: boolean } | undefined {
  const pair = pairOf(root, 'description');
  if (!pair || !isScalar(pair.value) || pair.value.type !== 'PLAIN' || (isMap(root) && root.flow)) return undefined;
  const [valueStart, valueEnd] = pair.value.range;
  const start = pair.value.source === '' ? text.indexOf(':', pair.key.range[1]) + 1 : valueStart;
  const lineEnd = text.indexOf('\n', start);
  const line = text.slice(start, lineEnd === -1 ? undefined : lineEnd);
  if (start + line.length < valueEnd || !/[ \t]#/.test(line)) return undefined;
  const comment = line.search(/[ \t]#(?:[ \t]|$)/);
  return { description: comment === -1 ? line : line.slice(0, comment), isCut: comment !== -1 };
}

function refuseYaml(problem: YamlProblem, problemLine: number, text: string, firstLine: number): Finding {
  const cause = problem.message.slice(0, 200).toWellFormed();
  if (problem.kind === 'limit')
    return refusal('limit-exceeded', `The frontmatter is refused: ${cause}. Use plain values.`, { line: problemLine });
  const fault = problem.fix === undefined ? findFault(text) : undefined;
  const line = fault ? firstLine + fault.line : problemLine;
  const fix =
    fault?.fix ?? problem.fix ?? 'Write "key: value" lines, and put a value with special characters in quotes.';
  const message = `The frontmatter is not valid YAML at line ${line}: ${fault?.cause ?? cause}. ${fix}`;
  return refusal('yaml-invalid', message, { line });
}

function parseInFull(written: string, firstLine: number): Frontmatter {
  let text = written;
  let repairedKeys: string[] = [];
  let parsed = parseSyntax(text);
  if (parsed instanceof YamlProblem && parsed.kind === 'syntax') {
    ({ text, keys: repairedKeys } = repairYaml(written));
    if (repairedKeys.length > 0) parsed = parseSyntax(text);
  }

  const root = parsed instanceof YamlProblem ? null : parsed;
  const lineAt = (offset: number) =>
    firstLine + text.slice(0, Math.min(offset, text.length - 1)).split('\n').length - 1;
  const lineOf = (key: string) => {
    const pair = pairOf(root, key);
    return pair && lineAt(pair.key.range[0]);
  };

  const fields = parsed instanceof YamlProblem ? parsed : readFields(root, text);
  if (fields instanceof YamlProblem)
    return { findings: [refuseYaml(fields, lineAt(fields.offset), text, firstLine)], lineOf };

  const findings: Finding[] = [];
  if (repairedKeys[0] !== undefined) {
    const message = `The value of ${quoted(repairedKeys.join(', '))} is not valid YAML and was read as plain text. Put it in quotes, since other clients refuse it.`;
    findings.push(warning('yaml-repaired', message, { line: lineOf(repairedKeys[0]) }));
  }
  const hashed = readPastHash(root, text);
  if (hashed) {
    fields.description = hashed.description;
    const cause = hashed.isCut
      ? 'The description ends at " # ", which starts a YAML comment.'
      : 'The description holds " #". It is served whole, but other clients cut it there.';
    findings.push(
      warning('description-hash', `${cause} Put the description in quotes.`, { line: lineOf('description') }),
    );
  }
  return { fields, findings, lineOf };
}

/** Parses the text between the fences, whose first line is `firstLine` of the file. */
export function parseFrontmatter(written: string, firstLine: number): Frontmatter {
  const plain = readPlainYaml(written);
  if (!plain) return parseInFull(written, firstLine);
  const { fields, lines } = plain;
  return { fields, findings: [], lineOf: (key) => (lines.has(key) ? firstLine + lines.get(key)! : undefined) };
}
