import { posix } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { toName } from '../../contract/names.js';
import { decodeText, NOT_UTF8 } from '../../contract/text.js';
import { valueAt } from '../format/frontmatter-flags.js';
import { folderOf, joinPath } from '../tree.js';

/** What one manifest, or one entry of a marketplace, says of a plugin. Paths are relative to the source. */
export interface Declaration {
  by: 'manifest' | 'entry';
  /** Valid, or empty if the manifest gives none that can be used. */
  name: string;
  root: string;
  /** Each a skill or a folder of skills, by its path in `root`. */
  skills: ReadonlySet<string>;
  /** Whether `skills` is the plugin's whole list, and not an addition to what lies in its folder. */
  isWhole: boolean;
  /** A fault hides its name, or which skills are its own. */
  isBroken: boolean;
}

export interface ManifestReading {
  declarations: Declaration[];
  /** It never quotes the file, which may name skills that the reader of a diagnostic must not see. */
  fault?: { message: string; line?: number };
  /** It is a marketplace that cannot be read, so a plugin may lie anywhere below. */
  hidesPlugins?: true;
  /** It is a broken `plugin.json` with nothing to tell it from another program's file of that name. */
  mayBeUnrelated?: boolean;
}

/** A `standard` one is that of Agent Plugins, which is known by its `$schema`. */
export type ManifestKind = 'plugin' | 'standard' | 'marketplace';

const STANDARD_SCHEMA = 'agent-plugins.org/schemas/';

const NO_NAME = 'has no "name" with a letter a-z or a digit. Add one';
const BAD_SKILLS = 'has a "skills" that is neither a path nor a list of paths. Write it as ["./skills/a"]';
const NOT_JSON = 'is not valid JSON. Look for a missing comma or quote, or an unclosed bracket';
const LOOSE_JSON = 'has a comment or a trailing comma. It is read all the same, but hosts refuse it. Remove that';
const UNTIL_MENDED =
  'Until then, plugins may go by other names, and a skill that is served only because it is named here is lost';

const nameIn = (json: unknown) => toName(textAt(json, 'name') ?? '');

function textAt(json: unknown, key: string): string | undefined {
  const value = valueAt(json, key);
  return typeof value === 'string' ? value : undefined;
}

/** Undefined for a path that leaves `folder`, which no host follows either. */
function pathFrom(folder: string, written: string): string | undefined {
  const path = folderOf(posix.normalize(written.replaceAll('\\', '/')).replace(/(?<=.)\/(SKILL\.md)?$/, ''));
  if (/^(\/|~|\.\.(\/|$)|[a-z][a-z0-9+.-]*:)/i.test(path)) return undefined;
  return path === '' ? folder : joinPath(folder, path);
}

function skillsIn(json: unknown): { skills: Set<string>; isMisshapen: boolean } {
  const written = [valueAt(json, 'skills') ?? []].flat();
  const texts = written.filter((path) => typeof path === 'string');
  return {
    skills: new Set(texts.flatMap((path) => pathFrom('', path) ?? [])),
    isMisshapen: texts.length < written.length,
  };
}

function readPlugin(json: unknown, root: string): ManifestReading {
  const name = nameIn(json);
  const { skills, isMisshapen } = skillsIn(json);
  const why = name === '' ? NO_NAME : isMisshapen && BAD_SKILLS;
  return {
    declarations: [{ by: 'manifest', name, root, skills, isWhole: false, isBroken: name === '' }],
    ...(why && { fault: { message: `${why}. ${UNTIL_MENDED}` } }),
  };
}

/** Undefined for an entry that points at another repository. */
function localSourceOf(entry: unknown, pluginRoot: string | undefined): string | undefined {
  const source = valueAt(entry, 'source');
  const path = textAt(source, 'source') === 'local' ? textAt(source, 'path') : textAt(entry, 'source');
  return pluginRoot && path && /^[\w-][\w.-]*$/.test(path) ? `${pluginRoot}/${path}` : path;
}

function readMarketplace(json: unknown, folder: string): ManifestReading {
  const entries = valueAt(json, 'plugins');
  if (!Array.isArray(entries)) return unusableManifest('marketplace', folder, 'has no list of "plugins". Add one');
  const pluginRoot = textAt(valueAt(json, 'metadata'), 'pluginRoot');
  const reading: ManifestReading = { declarations: [] };
  for (const [index, entry] of entries.entries()) {
    const source = localSourceOf(entry, pluginRoot);
    const root = source === undefined ? undefined : pathFrom(folder, source);
    if (root === undefined) continue;
    const name = nameIn(entry);
    const { skills, isMisshapen } = skillsIn(entry);
    const why = name === '' ? NO_NAME : isMisshapen && BAD_SKILLS;
    if (why) reading.fault ??= { message: `has an entry, number ${index + 1}, that ${why}. ${UNTIL_MENDED}` };
    const isWhole = root === folder && skills.size > 0;
    reading.declarations.push({ by: 'entry', name, root, skills, isWhole, isBroken: why !== false });
  }
  return reading;
}

/** What is left of a manifest that cannot be read. Its plugins are still there, and their files must stay apart. */
export function unusableManifest(kind: ManifestKind, folder: string, why: string, line?: number): ManifestReading {
  if (kind === 'marketplace') {
    const message = `${why}. ${UNTIL_MENDED}. No file of the folder that it describes is shared meanwhile`;
    return { declarations: [], fault: { message, line }, hidesPlugins: true };
  }
  const fault = { message: `${why}. ${UNTIL_MENDED}`, line };
  return { declarations: readPlugin({}, folder).declarations, fault, mayBeUnrelated: kind === 'standard' };
}

function parseJson(text: string): { json: unknown } | { line: number | undefined } {
  try {
    return { json: JSON.parse(text) };
  } catch (error) {
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    return { line: position === undefined ? undefined : text.trimEnd().slice(0, Number(position)).split('\n').length };
  }
}

/** Reads a manifest of the plugin or marketplace in `folder`. */
export function parseManifest(bytes: Uint8Array, kind: ManifestKind, folder: string): ManifestReading {
  const text = decodeText(bytes);
  if (text === undefined) return unusableManifest(kind, folder, NOT_UTF8);
  const strict = parseJson(text);
  const parsed = 'json' in strict ? strict : parseJson(stripJsonComments(text, { trailingCommas: true }));
  if (!('json' in parsed)) {
    const reading = unusableManifest(kind, folder, NOT_JSON, parsed.line);
    return text.includes(STANDARD_SCHEMA) ? { ...reading, mayBeUnrelated: false } : reading;
  }
  if (kind === 'standard' && !textAt(parsed.json, '$schema')?.includes(STANDARD_SCHEMA)) return { declarations: [] };
  const reading = kind === 'marketplace' ? readMarketplace(parsed.json, folder) : readPlugin(parsed.json, folder);
  if ('line' in strict) reading.fault ??= { message: LOOSE_JSON, line: strict.line };
  return reading;
}
