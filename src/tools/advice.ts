import { clipped } from '../contract/text.js';
import type { ErrorCode } from '../contract/error-codes.js';
import type { CatalogError } from '../contract/errors.js';
import { MAX_EXCERPT } from './excerpt.js';

const TELL_USER = 'Calling again will not help: tell the user.';
const REFUSED = 'Call search_skills for another skill, or go on without one. This one cannot be used now.';
const WAIT = 'Wait a moment and call again, or go on without the skill.';

const NEXT_STEP: Partial<Record<ErrorCode, string>> = {
  invalid_request: 'Correct the arguments and call again.',
  invalid_path: 'Give a path as activate_skill lists it, or ../<skill>/<file> for a file of another skill.',
  skill_not_found: 'Call search_skills to find the right name.',
  resource_not_found: 'Read the path "." to list the skill’s files.',
  revision_not_found: 'To activate again, call activate_skill with no revision, and follow the new instructions.',
  source_not_found: 'Call again with no source.',
  skill_denied:
    'Stop following it. To activate again, call activate_skill with no revision; if that fails too, go on without it.',
  unauthorized: TELL_USER,
  forbidden: TELL_USER,
  rate_limited: WAIT,
  unavailable: WAIT,
};

/** A failure as a tool result: what went wrong, and what the model can do next. */
export function adviceOn({ code, message, suggestions = [] }: CatalogError): string {
  // Why a skill is refused is of use only to its authors, so it comes last.
  if (code === 'skill_invalid') return clipped(`Error (${code}): ${REFUSED}\nFor its authors: ${message}`, MAX_EXCERPT);
  const lines = [`Error (${code}): ${message}`];
  if (suggestions.length > 0) lines.push(`Did you mean: ${suggestions.join(', ')}`);
  return `${clipped(lines.join('\n'), MAX_EXCERPT)}\n${NEXT_STEP[code] ?? TELL_USER}`;
}
