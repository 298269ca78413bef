import { clipped } from '../contract/text.js';
import { SKILL_FILE } from '../contract/names.js';
import type { HiddenText, Inventory, FileLine } from './inventory.js';

/** One thing that a version holds and the one before it did not. `message` is plain text, which may quote the skill. */
export interface Addition extends FileLine {
  kind: 'script' | 'tool' | 'host' | 'hidden-text';
  message: string;
  /** For the kind `host`. */
  host?: string;
}

const MAX_QUOTED = 300;
const MAX_NAMED_RUNS = 3;

const NOTHING: Inventory = { scripts: [], tools: [], hooks: [], modelInvocable: true, hosts: [], hiddenText: [] };

function onlyNew<Item>(before: Item[], after: Item[], keyOf: (item: Item) => unknown = (item) => item): Item[] {
  const known = new Set(before.map(keyOf));
  return after.filter((item) => !known.has(keyOf(item)));
}

function newScripts(before: Inventory, after: Inventory): Addition[] {
  const paths = new Set(before.scripts.map(({ file }) => file));
  const pathByDigest = new Map(before.scripts.map(({ file, digest }) => [digest, file]));
  return onlyNew(before.scripts, after.scripts, ({ file, digest }) => `${digest} ${file}`).map(({ file, digest }) => {
    const original = pathByDigest.get(digest);
    const added = `Adds the script ${file}${original === undefined ? '' : `, with the content that ${original} had`}.`;
    return { kind: 'script', file, message: paths.has(file) ? `Changes the script ${file}.` : added };
  });
}

function newTools(before: Inventory, after: Inventory): Addition[] {
  const tools = onlyNew(before.tools, after.tools).map((tool) => clipped(tool, MAX_QUOTED));
  const messages = [
    ...(tools.length > 0 ? [`Adds ${tools.join(', ')} to allowed-tools.`] : []),
    ...onlyNew(before.hooks, after.hooks).map((hook) => `Adds to hooks: ${clipped(hook, MAX_QUOTED)}`),
    ...(after.modelInvocable && !before.modelInvocable ? ['Lets a model start the skill, which it could not.'] : []),
  ];
  return messages.map((message) => ({ kind: 'tool', file: SKILL_FILE, message }));
}

/** One entry for each file, at its first run. Tag text is named first, since it is what speaks to a model. */
export function hiddenTextByFile(runs: readonly HiddenText[]): (FileLine & { summary: string })[] {
  const byFile = new Map<string, HiddenText[]>();
  for (const run of runs) if (!byFile.get(run.file)?.push(run)) byFile.set(run.file, [run]);
  return [...byFile].map(([file, inFile]) => {
    const isTagText = (spelled: string) => Number(!spelled.startsWith('⟦U+'));
    const distinct = [...new Set(inFile.map(({ spelled }) => spelled))].sort((a, b) => isTagText(b) - isTagText(a));
    const named = distinct.slice(0, MAX_NAMED_RUNS).map((spelled) => clipped(spelled, MAX_QUOTED));
    const lines = new Set(inFile.map(({ line }) => line)).size;
    const summary = `${named.join(' ')}${distinct.length > named.length ? ' and others' : ''}${lines > 1 ? `, on ${lines} lines` : ''}`;
    return { file, line: inFile[0]!.line, summary };
  });
}

/** What a change adds. With no earlier version, that is all that the skill holds. */
export function additionsOf(earlier: Inventory | undefined, after: Inventory): Addition[] {
  const before = earlier ?? NOTHING;
  const hosts = onlyNew(before.hosts, after.hosts, ({ host }) => host);
  const hidden = hiddenTextByFile(onlyNew(before.hiddenText, after.hiddenText, ({ key }) => key));
  return [
    ...hidden.map(({ summary, ...at }): Addition => ({
      kind: 'hidden-text',
      message: `Adds invisible characters: ${summary}.`,
      ...at,
    })),
    ...newTools(before, after),
    ...newScripts(before, after),
    ...hosts.map((named): Addition => ({ kind: 'host', message: `Names the host ${named.host}.`, ...named })),
  ];
}
