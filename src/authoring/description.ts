import { quoted, warning, type Finding } from '../skill/finding.js';
import type { SkillHeader } from '../skill/format/skill-file.js';
import { PLACEHOLDER, TRIGGER_CUES } from './word-lists.js';
import { isJudgeable, SENTENCE_END, specificWords } from './wording.js';

const MIN_SPECIFIC_WORDS = 2;
const MAX_TITLE_WORDS = 4;

function saysWhen(text: string): boolean {
  const oneLine = text.replace(/\s+/g, ' ');
  return TRIGGER_CUES.some((cue) => cue.test(oneLine));
}

/** One word is enough to route by where it names the occasion: "Use when the user asks for a code review." */
function namesOccasion(sentence: string): boolean {
  return saysWhen(sentence) && [...specificWords(sentence)].some((word) => word.length > 1);
}

function whyVague({ name, description }: SkillHeader): string | undefined {
  if (PLACEHOLDER.test(description)) return 'is a placeholder';
  if (description.split(SENTENCE_END).some(namesOccasion)) return undefined;
  const words = [...specificWords(description)];
  if (words.length < MIN_SPECIFIC_WORDS) return 'says too little for an agent to choose the skill by';
  const inName = specificWords(name);
  const isTitle = description.split(/\s+/).length <= MAX_TITLE_WORDS && !description.endsWith('.');
  return isTitle && words.every((word) => inName.has(word)) ? 'only repeats the name' : undefined;
}

export function checkDescription(header: SkillHeader, isOfferedToModels: boolean): Finding[] {
  const { description } = header;
  if (!isJudgeable(description)) return [];
  const why = whyVague(header);
  if (why) {
    const fix = 'Name what it does and what it works on, and say when to use it.';
    return [warning('description-vague', `The description ${quoted(description)} ${why}. ${fix}`)];
  }
  // A person picks a skill that is hidden from the model, and needs no trigger.
  if (!isOfferedToModels || saysWhen(description)) return [];
  const message =
    'The description says what the skill does, but not when to use it. Add "Use when …", with the words that a request would hold.';
  return [{ level: 'info', code: 'description-no-trigger', message }];
}
