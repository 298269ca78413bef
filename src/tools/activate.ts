import type { z } from 'zod';
import type { Activation } from '../contract/api.js';
import { clipped, startOf } from '../contract/text.js';
import { SKILL_FILE } from '../contract/names.js';
import { MAX_LISTED_FILES, skillContentBlock } from '../contract/prompts.js';
import { addressFor, type Conversation } from './conversation.js';
import type { activateInput } from './inputs.js';
import { MAX_RESULT } from './excerpt.js';
import { addPin, isGone, isMissing, pinOf } from './pins.js';

type ActivateInput = z.output<typeof activateInput>;

const MAX_HOST_TEXT = 40_000;
// What is left to the instructions before the list of files starts to give way.
const MIN_INSTRUCTIONS = 30_000;
const MAX_SAME_NAME = 20;
const REPLACED = 'The revision that was activated earlier is no longer served. Follow these instructions in its place.';

/** The block, in at most `most` characters. The instructions are what is cut, since their rest can be read. */
function blockWithin(most: number, skill: Parameters<typeof skillContentBlock>[0]): string {
  const whole = skillContentBlock(skill);
  if (whole.length <= most) return whole;

  let files = MAX_LISTED_FILES;
  const blockOf = (instructions: string) => skillContentBlock({ ...skill, instructions }, files);
  while (files > 0 && blockOf('').length > most - MIN_INSTRUCTIONS) files >>= 1;

  let block = blockOf(skill.instructions);
  for (let shown = skill.instructions; block.length > most && shown !== '';) {
    // Escaping can double a text's length, so a cut by the whole excess could take far more than is needed.
    shown = startOf(shown, Math.max(0, shown.length - Math.ceil((block.length - most) / 2)));
    // In the file they follow the frontmatter, so this offset repeats a little and skips nothing.
    block = blockOf(
      `${shown}\n\n[The instructions go on. Read ${SKILL_FILE} with offset ${shown.length} for the rest.]`,
    );
  }
  return block;
}

/** A model that wrote a bare name may not know that it had a choice. */
function lineOnSameName(written: string, { sameName = [] }: Activation): string {
  if (written.includes(':') || sameName.length === 0) return '';
  const names = sameName.slice(0, MAX_SAME_NAME).join(', ') + (sameName.length > MAX_SAME_NAME ? ', …' : '');
  return `\nOther plugins have a skill of this name. If one fits better, activate it instead: ${names}`;
}

/** A pin that can no longer be served gives way to the current revision, or the model could never go on. */
async function activateAtPin(
  { name, source, revision }: ActivateInput,
  conversation: Conversation,
): Promise<{ activation: Activation; isReplaced?: true }> {
  const { reader, keepsPins } = conversation;
  const pin = keepsPins && revision === undefined ? await pinOf(conversation, name, source) : undefined;
  try {
    return {
      activation: await reader.activate(name, { source: pin?.source ?? source, revision: pin?.revision ?? revision }),
    };
  } catch (error) {
    if (!pin || !isGone(error)) throw error;
  }
  // The pin's source comes first, so that a conversation on an unlisted preview stays there.
  const activation = await reader.activate(name, { source: pin.source }).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
    return reader.activate(name, { source });
  });
  return { activation, isReplaced: true };
}

export async function activateSkill(request: ActivateInput, conversation: Conversation): Promise<string> {
  const { activation, isReplaced } = await activateAtPin(request, conversation);
  addPin(conversation.pins, activation);
  const { name, plugin } = activation;
  conversation.activations.set(name, activation);
  if (plugin !== undefined) conversation.activations.set(`${plugin}:${name}`, activation);

  const hostText = await conversation.onActivate?.(activation);
  const notes =
    (isReplaced ? `\n${REPLACED}` : '') +
    lineOnSameName(request.name, activation) +
    (typeof hostText === 'string' && hostText !== '' ? `\n${clipped(hostText, MAX_HOST_TEXT)}` : '');
  const archiveUrl = addressFor(conversation, activation.archiveUrl);
  return blockWithin(MAX_RESULT - notes.length, { ...activation, archiveUrl }) + notes;
}
