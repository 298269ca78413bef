import { isName, NAME_RULE, toName } from '../../contract/names.js';
import { quoted, refusal, warning, type Finding } from '../finding.js';
import { LIMITS } from '../limits.js';

export interface NameRules {
  folderName: string;
  lenientNames: boolean;
}

type Fields = Record<string, unknown>;

const isLongerThan = (text: string, codePoints: number) => text.length > codePoints && [...text].length > codePoints;

/** The name that a skill is served under, if it is served. Empty when there is nothing to make one from. */
export function servedName({ name }: Fields, folderName: string): string {
  if (typeof name !== 'string') return toName(folderName);
  return isName(name) ? name : toName(folderName) || toName(name);
}

function nameFault({ name }: Fields, folderName: string): { code: string; message: string } | undefined {
  const example = toName(folderName) || 'my-skill';
  if (name === undefined || name === null || name === '')
    return { code: 'name-missing', message: `The frontmatter has no name. Add "name: ${example}".` };
  if (typeof name !== 'string' || !isName(name)) {
    const subject = typeof name === 'string' ? `The name ${quoted(name)}` : 'The name';
    const message = `${subject} is not ${NAME_RULE}. Give the skill and its folder a name such as "${example}".`;
    return { code: 'name-invalid', message };
  }
  if (name === folderName) return undefined;
  const message = `The name "${name}" differs from the folder's, ${quoted(folderName)}. Rename one of them to match the other.`;
  return { code: 'name-mismatch', message };
}

function checkName(fields: Fields, { folderName, lenientNames }: NameRules): Finding | undefined {
  const fault = nameFault(fields, folderName);
  if (!fault) return undefined;
  const name = servedName(fields, folderName);
  if (name === '') return refusal(fault.code, fault.message);
  return lenientNames
    ? warning(fault.code, `${fault.message} Until then it is served as "${name}".`)
    : refusal(fault.code, `${fault.message} Or set lenientNames (--lenient-names) to serve it as "${name}".`);
}

function checkDescription({ description }: Fields): Finding | undefined {
  if (typeof description === 'object' && description !== null) {
    return refusal(
      'description-missing',
      'YAML reads the description as a list or a map, not as text. Put it in quotes.',
    );
  }
  if (typeof description !== 'string' || description === '') {
    return refusal(
      'description-missing',
      'The frontmatter has no description. Say what the skill does and when to use it.',
    );
  }
  if (!isLongerThan(description, LIMITS.descriptionCodePoints)) return undefined;
  return warning(
    'description-long',
    `The description has ${[...description].length} characters. It is served whole, but some clients refuse more than 1,024. Shorten it.`,
  );
}

function checkCompatibility({ compatibility }: Fields): Finding | undefined {
  if (compatibility === undefined) return undefined;
  if (typeof compatibility === 'string' && !isLongerThan(compatibility, LIMITS.compatibilityCodePoints))
    return undefined;
  return warning('field-shape', 'compatibility is not text of at most 500 characters. Write it as one short sentence.');
}

function checkMetadata({ metadata }: Fields): Finding | undefined {
  if (metadata === undefined || (typeof metadata === 'object' && metadata !== null && !Array.isArray(metadata)))
    return undefined;
  return warning('field-shape', 'metadata is not a map. Write indented "key: value" lines under it, or remove it.');
}

const CHECKS = Object.entries({
  name: checkName,
  description: checkDescription,
  compatibility: checkCompatibility,
  metadata: checkMetadata,
});

export function checkFields(fields: Fields, rules: NameRules, lineOf: (key: string) => number | undefined): Finding[] {
  const findings: Finding[] = [];
  for (const [key, check] of CHECKS) {
    const finding = check(fields, rules);
    if (finding) findings.push({ ...finding, line: lineOf(key) ?? 1 });
  }
  return findings;
}

function splitOutsideParentheses(text: string): string[] {
  const tools: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[\s,()]/g)) {
    if (mark === '(') depth++;
    else if (mark === ')') depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      tools.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...tools, text.slice(start)];
}

export function declaredTools({ 'allowed-tools': declared }: Fields): string[] {
  const tools: unknown[] =
    typeof declared === 'string' ? splitOutsideParentheses(declared) : Array.isArray(declared) ? declared : [];
  return tools.flatMap((tool) => (typeof tool === 'string' && tool.trim()) || []);
}
