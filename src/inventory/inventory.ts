import { SKILL_FILE } from '../contract/names.js';
import { decodeText } from '../contract/text.js';
import { pace } from '../runtime/pace.js';
import { declaredTools } from '../skill/format/fields.js';
import { KIB } from '../skill/limits.js';
import { hostsIn } from './hosts.js';
import { invisibleRuns, spelledOut, textAround } from './invisible.js';
import { isScript, isSourceCode } from './scripts.js';

export interface ContentFile {
  path: string;
  digest: string;
  mediaType: string;
  isExecutable: boolean;
}

/** One version of a skill, from a catalog in this process or behind its API. */
export interface SkillContent<File extends ContentFile = ContentFile> {
  frontmatter: Record<string, unknown>;
  modelInvocable: boolean;
  /** SKILL.md and shared files among them. */
  files: Iterable<File>;
  read(file: File): Promise<Buffer | AsyncIterable<Buffer>>;
}

export interface FileLine {
  file: string;
  line?: number;
}

export interface HiddenText extends FileLine {
  /** The characters, made visible. */
  spelled: string;
  /** The same characters between the same neighbours have the same key, in any version and on any line. */
  key: string;
}

/** What a version holds that can act, reach out or hide. Plain data, which depends on the content alone. */
export interface Inventory {
  scripts: { file: string; digest: string }[];
  /** From `allowed-tools`. */
  tools: string[];
  /** Each hook of the frontmatter, as one line. */
  hooks: string[];
  modelInvocable: boolean;
  /** Each host once, where it is first named. */
  hosts: (FileLine & { host: string })[];
  hiddenText: HiddenText[];
}

type TextFindings = Pick<Inventory, 'hosts' | 'hiddenText'>;

const PIECE_BYTES = 128 * KIB;
const MAX_HIDDEN_IN_FILE = 1000;
const KEY_DISTANCE = 8;

const isInsideCharacter = (byte = 0) => byte >> 6 === 0b10;

/** A file in pieces of bounded size, which end with a line unless that line is very long. */
async function* piecesOf(content: Buffer | AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of Buffer.isBuffer(content) ? [content] : content) {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    while (held.length > 2 * PIECE_BYTES) {
      const lineEnd = held.subarray(0, 2 * PIECE_BYTES).indexOf('\n', PIECE_BYTES);
      let end = lineEnd === -1 ? PIECE_BYTES : lineEnd + 1;
      for (let extra = 0; extra < 3 && isInsideCharacter(held[end]); extra++) end++;
      yield held.subarray(0, end);
      held = held.subarray(end);
    }
  }
  yield held;
}

/** Name or content will do, so that neither a stray NUL nor a false extension keeps a file from being read. */
function isText({ path, mediaType }: ContentFile, start: Buffer): boolean {
  if (mediaType.startsWith('text/') || isSourceCode(path) || start.toString('latin1', 0, 2) === '#!') return true;
  return !start.includes(0) && (/json|xml$|yaml|toml/.test(mediaType) || decodeText(start) !== undefined);
}

/** Gives the line of each of a rising series of positions. */
function lineCounter(text: string, firstLine: number): (index: number) => number {
  let [line, next] = [firstLine, text.indexOf('\n')];
  return (index) => {
    for (; next !== -1 && next < index; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
}

function scanText(text: string, file: string, firstLine: number): TextFindings {
  const [lineOfHost, lineOfRun] = [lineCounter(text, firstLine), lineCounter(text, firstLine)];
  const hosts = Array.from(hostsIn(text), ({ host, index }) => ({ host, file, line: lineOfHost(index) }));
  const hiddenText: HiddenText[] = [];
  for (const run of invisibleRuns(text)) {
    const key = JSON.stringify([run.text, ...textAround(text, run, KEY_DISTANCE)]);
    if (hiddenText.push({ file, line: lineOfRun(run.index), spelled: spelledOut(run.text), key }) > MAX_HIDDEN_IN_FILE)
      break;
  }
  return { hosts, hiddenText };
}

function firstOfEachHost(hosts: Inventory['hosts']): Inventory['hosts'] {
  const seen = new Set<string>();
  return hosts.filter(({ host }) => !seen.has(host) && seen.add(host));
}

/** The hosts and the hidden text of one file. A binary file has none. */
export async function scanFile(file: ContentFile, content: Buffer | AsyncIterable<Buffer>): Promise<TextFindings> {
  let found: TextFindings = { hosts: [], hiddenText: [] };
  let line: number | undefined;
  for await (const piece of piecesOf(content)) {
    if (line === undefined && !isText(file, piece)) break;
    await pace();
    // A shell runs a script in any encoding, so its ASCII is searched even where it is not UTF-8.
    const text = decodeText(piece) ?? piece.toString().replaceAll('\0', '');
    const { hosts, hiddenText } = scanText(text, file.path, (line ??= 1));
    found = {
      hosts: firstOfEachHost([...found.hosts, ...hosts]),
      hiddenText: [...found.hiddenText, ...hiddenText].slice(0, MAX_HIDDEN_IN_FILE + 1),
    };
    line = lineCounter(text, line)(text.length);
  }
  // The last entry stands for all that are not listed, so it is new whenever the file is.
  const overflow = found.hiddenText[MAX_HIDDEN_IN_FILE];
  if (overflow) overflow.key = file.digest;
  return found;
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(textsIn) : [];
}

/** What YAML escapes put in the served frontmatter, though SKILL.md, which gave `written`, does not show it. */
export function scanFrontmatter(frontmatter: Record<string, unknown>, written: TextFindings): TextFindings {
  const { hosts, hiddenText } = scanText(textsIn(frontmatter).join('\n'), SKILL_FILE, 1);
  const shown = new Set(written.hiddenText.filter(({ file }) => file === SKILL_FILE).map(({ spelled }) => spelled));
  return {
    hosts: hosts.map((each) => ({ ...each, line: undefined })),
    hiddenText: hiddenText.filter(({ spelled }) => !shown.has(spelled)).map((each) => ({ ...each, line: undefined })),
  };
}

/** One line for each command or prompt, with the event and the matcher that start it. */
function hooksIn(value: unknown, trigger = ''): string[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((each) => hooksIn(each, trigger));
  if (typeof value !== 'object') return [`${trigger}${typeof value === 'string' ? value : JSON.stringify(value)}`];
  if (trigger === '') return Object.entries(value).flatMap(([event, each]) => hooksIn(each, `${event} `));
  const { hooks, ...rest } = value as Record<string, unknown>;
  const settings = Object.keys(rest).length > 0 ? JSON.stringify(Object.fromEntries(Object.entries(rest).sort())) : '';
  return hooks ? hooksIn(hooks, `${trigger}${settings && `${settings} `}`) : [`${trigger}${settings}`];
}

/** Reads each of a version's files once, and keeps no text. */
export async function inventoryOf<File extends ContentFile>(content: SkillContent<File>): Promise<Inventory> {
  const { frontmatter, modelInvocable } = content;
  const files = [...content.files].sort((a, b) => Number(b.path === SKILL_FILE) - Number(a.path === SKILL_FILE));
  const scans: TextFindings[] = [];
  for (const file of files) scans.push(await scanFile(file, await content.read(file)));
  scans.push(scanFrontmatter(frontmatter, scans[0] ?? { hosts: [], hiddenText: [] }));
  return {
    scripts: files.filter(isScript).map(({ path, digest }) => ({ file: path, digest })),
    tools: [...new Set(declaredTools(frontmatter))],
    hooks: [...new Set(hooksIn(frontmatter.hooks))],
    modelInvocable,
    hosts: firstOfEachHost(scans.flatMap(({ hosts }) => hosts)),
    hiddenText: scans.flatMap(({ hiddenText }) => hiddenText),
  };
}
