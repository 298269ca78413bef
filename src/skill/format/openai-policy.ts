import { decodeText, NOT_UTF8 } from '../../contract/text.js';
import { warning, type Finding } from '../finding.js';
import { parseFrontmatter } from './frontmatter.js';
import { isNo, valueAt } from './frontmatter-flags.js';

export const POLICY_FILE = 'agents/openai.yaml';
export const POLICY_KEY = 'allow_implicit_invocation';

export interface Policy {
  /** Only a person may start the skill. */
  isExplicitOnly: boolean;
  findings: Finding[];
}

export const NO_POLICY: Policy = { isExplicitOnly: false, findings: [] };

export function unusablePolicy(why: string): Policy {
  const message = `${POLICY_FILE} is not obeyed, so it cannot keep the skill from models. ${why}`;
  return { isExplicitOnly: false, findings: [warning('manifest-invalid', message, { file: POLICY_FILE })] };
}

/** Reads the mark by which Codex keeps a skill from models, from a file that mentions it. A typo does not lift it. */
export function parsePolicy(bytes: Uint8Array): Policy {
  const text = decodeText(bytes)?.replaceAll('\r\n', '\n');
  if (text === undefined) return unusablePolicy(`It ${NOT_UTF8}.`);
  const { fields, findings } = parseFrontmatter(text, 1);
  if (fields) return { isExplicitOnly: isNo(valueAt(fields.policy, POLICY_KEY)), findings: [] };
  const { message: fault, line } = findings[0]!;
  const message = `${POLICY_FILE} keeps the skill from models until it is mended. ${fault.replace('The frontmatter', 'It')}`;
  return { isExplicitOnly: true, findings: [warning('manifest-invalid', message, { file: POLICY_FILE, line })] };
}
