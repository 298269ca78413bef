import { parse } from 'yaml';
import { totalBytes } from '../catalog/output/archive.js';
import type { ServedEntry } from '../catalog/entry.js';
import type { SkillHandle } from '../catalog/handle.js';
import { SKILL_FILE } from '../contract/names.js';
import { pace } from '../runtime/pace.js';
import { quoted } from '../skill/finding.js';
import { MIB } from '../skill/limits.js';
import { isInternal, isInvocable } from '../skill/format/frontmatter-flags.js';
import { ancestorsOf } from '../skill/tree.js';
import { foldCase, ineligibleForGit } from './git/eligibility.js';

const INSTALLER_LIMITS = { files: 1000, bytes: 50 * MIB };
// The installer finds frontmatter by this rule, and silently skips a skill in which it finds none.
const INSTALLER_FRONTMATTER = /^\uFEFF?---\r?\n(.*?)\r?\n---([^\r\n]*)/s;
const MAY_NOT_BE_TEXT = /^(?:true|false|null|~|[-+.\d][\w.+-]*|)$/i;
const READ_LENIENTLY = new Set(['yaml-repaired', 'description-hash']);
const DRIVE_LETTER = /^[a-z]:/i;
// Beyond what v0.1 forbids: its clients put a path into a URL unescaped, and void an index that has ".." anywhere.
const UNFIT_FOR_V1 = /[^ -~]|[\\?#[\]%]|\.\.| $/;

/** Why a protocol cannot carry a skill, and what its author can do about it. */
export interface Ineligible {
  reason: string;
}

const INTERNAL: Ineligible = { reason: 'Its metadata marks it as internal.' };

function ineligibleBySize(
  skill: SkillHandle,
  { files, bytes }: { files: number; bytes: number },
): Ineligible | undefined {
  if (skill.files.size > files)
    return { reason: `It has ${skill.files.size} files, and clients take ${files}. Merge or remove some.` };
  const size = totalBytes(skill);
  if (size > bytes)
    return { reason: `It has ${size} bytes, and clients take ${bytes / MIB} MiB. Move large files elsewhere.` };
  return undefined;
}

function hasTextFields(yaml: string): boolean {
  try {
    const { name, description } = parse(yaml, { logLevel: 'error', uniqueKeys: false }) as Record<string, unknown>;
    return typeof name === 'string' && typeof description === 'string';
  } catch {
    return false;
  }
}

/** Whether discovery's reading of the frontmatter shows that any YAML parser finds a name and a description in it. */
function isPlainlyText({
  version: {
    header: { frontmatter },
    diagnostics,
  },
}: ServedEntry): boolean {
  return (
    [frontmatter.name, frontmatter.description].every(
      (text) => typeof text === 'string' && !MAY_NOT_BE_TEXT.test(text),
    ) && !diagnostics.some(({ code }) => READ_LENIENTLY.has(code))
  );
}

/** The installer names a skill's folder after its entry, so a SKILL.md may give another name, but must give one. */
export async function ineligibleForV2(skill: SkillHandle): Promise<Ineligible | undefined> {
  const tooLarge = ineligibleBySize(skill, INSTALLER_LIMITS);
  if (tooLarge) return tooLarge;
  const drive = [...skill.files.keys()].find((path) => DRIVE_LETTER.test(path));
  if (drive) return { reason: `Installers take the path ${quoted(drive)} for one on a Windows drive. Rename it.` };

  const [{ name }, { header }] = [skill.entry, skill.version];
  if ((header.frontmatter.name ?? null) === null)
    return { reason: `Installers skip a SKILL.md with no name. Add "name: ${name}".` };
  const [, yaml, afterFence] = INSTALLER_FRONTMATTER.exec((await skill.bytes(skill.file(SKILL_FILE))).toString()) ?? [];
  if (yaml === undefined)
    return { reason: 'Installers need the first line of SKILL.md to be exactly "---". Remove the white space.' };
  // Parsing again would cost more than all the rest of an entry.
  if (afterFence === '' && isPlainlyText(skill.entry)) return undefined;
  await pace();
  if (hasTextFields(yaml)) return undefined;
  return {
    reason: 'Installers need valid YAML in which the name and description are text. Put such values in quotes.',
  };
}

function ineligibleByName(
  { name, ownName, version: { header } }: ServedEntry,
  consequence: string,
): Ineligible | undefined {
  if (header.frontmatter.name === name) return undefined;
  const cure =
    ownName === undefined ? `Write "name: ${name}".` : `Rename it, since another skill is called "${ownName}" too.`;
  return { reason: `It is served as "${name}", but its SKILL.md does not give that name. ${consequence} ${cure}` };
}

export function ineligibleForV1ByName(skill: ServedEntry): Ineligible | undefined {
  return ineligibleByName(skill, 'OpenCode goes by the name in SKILL.md, and keeps one skill of each name.');
}

/** Hosts get the frontmatter, so they can honour the one mark that they know. They would offer any other to a model. */
export function ineligibleForMcpByMark(skill: ServedEntry): Ineligible | undefined {
  if (isInternal(skill.version)) return INTERNAL;
  if (isInvocable(skill.version) || skill.version.header.frontmatter['disable-model-invocation'] === true)
    return undefined;
  return {
    reason: 'It is kept from models by a mark that MCP hosts may not know. Add "disable-model-invocation: true".',
  };
}

export function ineligibleForV1ByPath({ files }: SkillHandle): Ineligible | undefined {
  const path = [...files.keys()].find((each) => UNFIT_FOR_V1.test(each));
  if (path === undefined) return undefined;
  return {
    reason: `The path ${quoted(path)} must be printable ASCII with no ? # [ ] % or "..", and no space at its end. Rename it.`,
  };
}

/** MCP hosts parse SKILL.md again and compare, so the frontmatter has to come from the SDK's parser and not from ours. */
export async function frontmatterForMcp(
  skill: SkillHandle,
): Promise<Ineligible | { frontmatter: { name: string; description: string } }> {
  const { SKILL_LIMITS, SkillCatalogError, skillEntry } = await import('@modelcontextprotocol/server/ext/skills');
  const ineligible =
    ineligibleBySize(skill, SKILL_LIMITS) ??
    ineligibleByName(skill.entry, 'MCP hosts refuse a skill whose URI and frontmatter differ.');
  if (ineligible) return ineligible;
  const bytes = await skill.bytes(skill.file(SKILL_FILE));
  try {
    await pace();
    const { frontmatter } = await skillEntry(skill.entry.name, { [SKILL_FILE]: bytes });
    // Its strings are slices of the file's text, all of which would stay in memory with them.
    return { frontmatter: structuredClone(frontmatter) };
  } catch (error) {
    if (!(error instanceof SkillCatalogError)) throw error;
    return { reason: `The MCP SDK refuses it: ${error.problems.map(({ message }) => message).join('; ')}.` };
  }
}

/** The listings that leave this skill out. */
export async function ineligibilities(skill: SkillHandle): Promise<{ protocol: string; reason: string }[]> {
  const internal = isInternal(skill.entry.version) ? INTERNAL : undefined;
  const verdicts = {
    'well-known v0.2': internal ?? (await ineligibleForV2(skill)),
    'well-known v0.1': internal ?? ineligibleForV1ByName(skill.entry) ?? ineligibleForV1ByPath(skill),
    MCP: ineligibleForMcpByMark(skill.entry) ?? (await frontmatterForMcp(skill)),
    git: await ineligibleForGit(skill),
  };
  return Object.entries(verdicts).flatMap(([protocol, verdict]) =>
    verdict && 'reason' in verdict ? { protocol, reason: verdict.reason } : [],
  );
}

/** Two paths, of files or folders, that macOS and Windows take for one where that costs a file. */
function samePaths({ files }: SkillHandle): [string, string] | undefined {
  const folded = new Map<string, string>();
  for (const path of files.keys()) for (const folder of ancestorsOf(path)) folded.set(foldCase(folder), folder);
  for (const path of files.keys()) {
    const other = folded.get(foldCase(path));
    if (other !== undefined) return [other, path];
    folded.set(foldCase(path), path);
  }
  return undefined;
}

/** Which clients drop this skill, or a file of it, though it is listed for them. Each is a whole message, with the cure. */
export async function droppedBy(skill: SkillHandle): Promise<string[]> {
  const messages: string[] = [];
  const text = (await skill.bytes(skill.file(SKILL_FILE))).toString();
  if (text.startsWith('\uFEFF'))
    messages.push(
      'Codex, and the skills installer when it installs from git, drop this skill, because SKILL.md starts with a byte order mark. Save it as UTF-8 without BOM.',
    );
  else if (!text.startsWith('---'))
    messages.push(
      'Codex, Copilot CLI, Gemini CLI and the skills installer drop this skill, because SKILL.md does not start with "---". Remove the white space before it.',
    );
  const paths = samePaths(skill);
  if (paths)
    messages.push(
      `${paths.map(quoted).join(' and ')} differ only in case or Unicode form. On macOS and Windows, pull and the client's download refuse this skill, and editors and installers keep only one of the two. Rename one.`,
    );
  return messages;
}
