import { warning, type Finding } from '../finding.js';
import { parseFrontmatter } from '../frontmatter.js';
import { isNo, valueAt } from '../marks.js';

export const POLICY_FILE = 'agents/openai.yaml';
export const POLICY_KEY = 'allow_implicit_invocation';

export interface Policy {
  /** Only a person may start the skill. */
  isExplicitOnly: boolean;
  findings: Finding[];
}

export const NO_POLICY: Policy = { isExplicitOnly: false, findings: [] };

export function unusablePolicy(why: string, line?: number): Policy {
  const message = `${POLICY_FILE} is not obeyed, so it cannot keep the skill from models. ${why}`;
  const position = { file: POLICY_FILE, ...(line && { line }) };
  return { isExplicitOnly: false, findings: [warning('manifest-invalid', message, position)] };
}

/** Reads the mark by which Codex keeps a skill from models. */
export function parsePolicy(bytes: Uint8Array): Policy {
  const { fields, findings } = parseFrontmatter(new TextDecoder().decode(bytes).replaceAll('\r\n', '\n'), 1);
  if (!fields) return unusablePolicy(findings[0]!.message.replace('The frontmatter', 'It'), findings[0]!.line);
  return { isExplicitOnly: isNo(valueAt(fields.policy, POLICY_KEY)), findings: [] };
}
