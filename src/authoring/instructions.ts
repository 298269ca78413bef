import { estimateTokenCount } from 'tokenx';
import type { Finding } from '../skill/finding.js';
import { countLineEnds, type MarkdownSummary } from './markdown.js';
import { isJudgeable, specificWords } from './wording.js';

const MAX_LINES = 500;
const MAX_TOKENS = 5000;
/** Prose with more distinct words than this has something to say, even with no step marked as one. */
const MAX_WORDS_OF_SLOGANS = 25;

/** Order, a condition, a figure or a file name: the signs of a procedure written as plain sentences. */
const PROCEDURE =
  /\b(then|next|finally|if|unless|until|otherwise|step)\b|\d|\w\.[a-z]{2,4}\b|首先|然后|然後|接着|最后|最後|如果|否则|步[骤驟]|其次|接下[来來]|否則|第[一二三四五六七八九十]+步|[一二三][、）)]|先[^。]{1,40}再|[①②]/i;

const info = (code: string, message: string): Finding => ({ level: 'info', code, message });

function checkSubstance({ prose, hasSpecifics }: MarkdownSummary): Finding[] {
  if (hasSpecifics) return [];
  const fix = 'Write the steps in order, with the commands to run and what to do when one fails.';
  if (prose.trim() === '')
    return [info('instructions-thin', `There are no instructions below the frontmatter. ${fix}`)];
  if (!isJudgeable(prose) || PROCEDURE.test(prose) || specificWords(prose).size > MAX_WORDS_OF_SLOGANS) return [];
  return [info('instructions-thin', `The instructions are a few general statements, with no steps. ${fix}`)];
}

function checkLength(instructions: string): Finding[] {
  const lines = countLineEnds(instructions) + 1;
  const tokens = estimateTokenCount(instructions);
  if (lines <= MAX_LINES && tokens <= MAX_TOKENS) return [];
  const size = `${lines.toLocaleString('en')} lines and about ${tokens.toLocaleString('en')} tokens`;
  const fix = 'Move detail to files under references/ and link to them, to stay within 500 lines and 5,000 tokens.';
  return [info('instructions-long', `The instructions have ${size}, all loaded at every activation. ${fix}`)];
}

export function checkInstructions(instructions: string, outline: MarkdownSummary): Finding[] {
  return [...checkSubstance(outline), ...checkLength(instructions)];
}
