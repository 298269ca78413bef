import { posix } from 'node:path';
import { toName } from '../../contract/names.js';
import { valueAt } from '../marks.js';
import { pathListOf, type PathList } from '../path-list.js';
import { depthOf, folderOf, joinPath } from '../tree.js';

/** What one manifest, or one entry of a marketplace, says of a plugin. Paths are relative to the source. */
export interface Declaration {
  by: 'manifest' | 'entry';
  /** Valid, or empty if the manifest gives none that can be used. */
  name: string;
  root: string;
  /** Each a skill, or a folder of skills. */
  skills: PathList;
  /** How many folders below the source's root the deepest of them lies. */
  depth: number;
  /** Whether `skills` is the plugin's whole list, and not an addition to what lies in its folder. */
  isWhole: boolean;
}

export interface ManifestReading {
  declarations: Declaration[];
  /** It never quotes the file, which may name skills that the reader of a diagnostic must not see. */
  fault?: { why: string; line?: number };
}

export type ManifestKind = 'plugin' | 'marketplace';

const NO_NAME = 'has no "name" with a letter a-z or a digit. Add one';
const BAD_SKILLS = 'has a "skills" that is neither a path nor a list of paths. Write it as ["./skills/a"]';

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

function skillsIn(json: unknown, root: string): { skills: PathList; depth: number; isMisshapen: boolean } {
  const written = [valueAt(json, 'skills') ?? []].flat();
  const texts = written.filter((path) => typeof path === 'string');
  const paths = texts.flatMap((path) => pathFrom(root, path) ?? []);
  return {
    skills: pathListOf(paths),
    depth: paths.reduce((deepest, path) => Math.max(deepest, depthOf(path)), 0),
    isMisshapen: texts.length < written.length,
  };
}

function readPlugin(json: unknown, root: string): ManifestReading {
  const name = nameIn(json);
  const { skills, depth, isMisshapen } = skillsIn(json, root);
  const why = name === '' ? NO_NAME : isMisshapen && BAD_SKILLS;
  return {
    declarations: [{ by: 'manifest', name, root, skills, depth, isWhole: false }],
    ...(why && { fault: { why } }),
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
  if (!Array.isArray(entries)) return { declarations: [], fault: { why: 'has no list of "plugins". Add one' } };
  const pluginRoot = textAt(valueAt(json, 'metadata'), 'pluginRoot');
  const reading: ManifestReading = { declarations: [] };
  for (const [index, entry] of entries.entries()) {
    const source = localSourceOf(entry, pluginRoot);
    const root = source === undefined ? undefined : pathFrom(folder, source);
    if (root === undefined) continue;
    const name = nameIn(entry);
    const { skills, depth, isMisshapen } = skillsIn(entry, root);
    if (name === '' || isMisshapen)
      reading.fault ??= { why: `has an entry, number ${index + 1}, that ${name === '' ? NO_NAME : BAD_SKILLS}` };
    reading.declarations.push({ by: 'entry', name, root, skills, depth, isWhole: root === folder && skills !== '' });
  }
  return reading;
}

/** A plugin whose manifest cannot be read is still a plugin, so that its skills and files stay apart from others. */
export function unusableManifest(kind: ManifestKind, folder: string, why: string, line?: number): ManifestReading {
  return { declarations: kind === 'plugin' ? readPlugin({}, folder).declarations : [], fault: { why, line } };
}

/** `folder` holds the `.claude-plugin` or the like in which the file lies. */
export function parseManifest(bytes: Uint8Array, kind: ManifestKind, folder: string): ManifestReading {
  const text = new TextDecoder().decode(bytes);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    if (text.includes('\0')) return unusableManifest(kind, folder, 'is not UTF-8. Save it with the encoding UTF-8');
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position === undefined ? undefined : text.trimEnd().slice(0, Number(position)).split('\n').length;
    const why = 'is not valid JSON. Look for a comment, a trailing or missing comma, or an unclosed bracket';
    return unusableManifest(kind, folder, why, line);
  }
  return kind === 'plugin' ? readPlugin(json, folder) : readMarketplace(json, folder);
}
