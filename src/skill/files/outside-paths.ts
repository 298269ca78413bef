import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { decodeText } from '../../contract/text.js';
import { pace } from '../../runtime/pace.js';
import { LIMITS } from '../limits.js';
import type { LoadedSkill } from './load.js';
import { ancestorsOf, folderOf, pathWithin } from '../tree.js';

/** Where a skill lies in its source. */
interface SkillFolders {
  path: string;
  pluginPath?: string;
}

const MARKDOWN = /\.(md|markdown|mdx)$/i;
// In a command, the placeholder is often in quotes of its own.
const PLACEHOLDER = String.raw`(?<placeholder>\{baseDir\}|\$\{?(?:(?:CLAUDE_)?SKILL_DIR|CLAUDE_PLUGIN_ROOT)\}?)["']?(?=[/\\])`;
const CLIMB = String.raw`(?<![\w./\\-])(?=(?:\.[/\\])?\.\.[/\\])`;
const REST = String.raw`(?<rest>(?<=<)[^<>\n]{1,1024}(?=>)|[\p{L}\p{M}\p{N}_./\\%@+~-]{1,1024})`;
/** Most files have neither a way up nor a placeholder, and this is far quicker to tell. */
const MAY_WRITE_PATH = /\.\.[/\\]|[{$]/;
const WRITTEN_PATH = new RegExp(`(?:${PLACEHOLDER}|${CLIMB})${REST}`, 'gu');

/** Without a manifest, the plugin's folder is taken to be the one that holds `skills/`. */
const pluginFolderOf = ({ path, pluginPath }: SkillFolders) => pluginPath ?? /^(.*)\/skills\//.exec(path)?.[1] ?? '.';

const resolve = (...parts: string[]) => folderOf(posix.join(...parts).replace(/\/$/, ''));

/**
 * The paths in the source, outside the skill's folder, that one of its Markdown files writes: in a link, in code or in
 * a sentence. They need not exist. `hasOwn` says whether the skill has a file or folder at a path in it.
 */
export function outsidePathsIn(
  text: string,
  file: string,
  skill: SkillFolders,
  hasOwn: (path: string) => boolean,
): string[] {
  if (!MAY_WRITE_PATH.test(text)) return [];
  const inSkill = (path: string) => pathWithin(folderOf(skill.path), path);
  const targets = new Set<string>();
  for (const { groups } of text.matchAll(WRITTEN_PATH)) {
    const { placeholder, rest } = groups!;
    const written = unescape(rest!.replaceAll('\\', '/').replace(/(?<=[^./])\.$/, ''));
    const fromFile = resolve(skill.path, posix.dirname(file), written);
    const own = inSkill(fromFile);
    if (placeholder) targets.add(resolve(placeholder.includes('PLUGIN') ? pluginFolderOf(skill) : skill.path, written));
    else if (own === undefined) targets.add(fromFile);
    // Authors also write a path in `references/` as a command would have it, from the skill's folder.
    else if (!hasOwn(own)) targets.add(resolve(skill.path, written));
  }
  return [...targets].filter((path) => path !== '' && path.split('/')[0] !== '..' && inSkill(path) === undefined);
}

/** `outsidePathsIn` for all of a skill's own Markdown files up to 1 MiB, sorted. It reads each of them. */
export async function outsidePathsOf({ version, files }: Pick<LoadedSkill, 'version' | 'files'>): Promise<string[]> {
  const own = [...files.values()].filter(({ isShared }) => !isShared);
  const listed = new Set(own.flatMap(({ path }) => [path, ...ancestorsOf(path)]));
  const targets = new Set<string>();
  for (const { path, size, content } of own) {
    if (!MARKDOWN.test(path) || size > LIMITS.skillFileBytes) continue;
    await pace();
    const text = decodeText(await content.read()) ?? '';
    for (const target of outsidePathsIn(text, path, version, (each) => listed.has(each))) targets.add(target);
  }
  return [...targets].sort();
}
