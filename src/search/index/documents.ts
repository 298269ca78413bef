import type { SkillRef } from '../../contract/scope.js';
import { pace } from '../../runtime/pace.js';
import type { ServedVersion } from '../../skill/skill.js';
import { valueAt } from '../../skill/format/frontmatter-flags.js';
import { readForSearch } from '../../skill/files/partial-reads.js';
import { UnreadableError, type TreeFile } from '../../skill/tree.js';
import { examplesIn, MAX_QUERIES_FILE_BYTES } from '../examples.js';
import type { SearchDocument } from './fields.js';

const HINT_KEYS = ['when_to_use', 'when-to-use', 'tags', 'triggers'];
const READ_AHEAD = 16;
/** Small enough that copying a batch to the worker holds nothing up, and that the worker needs little memory. */
const BATCH_CHARACTERS = 512 * 1024;
const BATCH_SKILLS = 256;

/** A skill as the catalog lists it. */
export interface SearchSkill extends SkillRef {
  readonly version: ServedVersion;
  /** Set if some who may see the skill may not see this version of it. */
  readonly formerRefs?: unknown;
}

/** A skill to index, with the phrases that a hints file has for it. */
export interface HintedSkill {
  skill: SearchSkill;
  hints: readonly string[];
}

export interface ReadDocument extends HintedSkill {
  document: SearchDocument;
  /** Its files could not be read, so the document has only what the frontmatter says. */
  isPartial: boolean;
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** What the frontmatter, or its `metadata`, says of when to use the skill, whether as a text, a list or a map. */
function hintsIn(frontmatter: Record<string, unknown>): string[] {
  const { metadata } = frontmatter;
  return HINT_KEYS.flatMap((key) => [...textsIn(frontmatter[key]), ...textsIn(valueAt(metadata, key))]);
}

async function examplesOf(file: TreeFile | undefined): Promise<string[]> {
  try {
    return file && file.size <= MAX_QUERIES_FILE_BYTES ? examplesIn(await file.read()) : [];
  } catch (error) {
    if (error instanceof UnreadableError) return [];
    throw error;
  }
}

export async function readDocument({ skill, hints }: HintedSkill): Promise<ReadDocument> {
  const { description, frontmatter } = skill.version.header;
  const head = { name: skill.name, plugin: skill.plugin, description, hints: [...hintsIn(frontmatter), ...hints] };
  try {
    const { instructions, queriesFile } = await readForSearch(skill.version);
    const examples = await examplesOf(queriesFile);
    return { skill, hints, document: { ...head, examples, body: instructions }, isPartial: false };
  } catch {
    return { skill, hints, document: { ...head, body: '' }, isPartial: true };
  }
}

function charactersIn({ description, hints = [], examples = [], body }: SearchDocument): number {
  return [description, ...hints, ...examples, body].reduce((sum, text) => sum + text.length, 0);
}

export async function* readInBatches(skills: readonly HintedSkill[]): AsyncGenerator<ReadDocument[]> {
  let batch: ReadDocument[] = [];
  let characters = 0;
  for (let start = 0; start < skills.length; start += READ_AHEAD) {
    await pace();
    for (const reading of await Promise.all(skills.slice(start, start + READ_AHEAD).map(readDocument))) {
      characters += charactersIn(reading.document);
      if (batch.push(reading) < BATCH_SKILLS && characters < BATCH_CHARACTERS) continue;
      yield batch;
      [batch, characters] = [[], 0];
    }
  }
  if (batch.length > 0) yield batch;
}
