import { setTimeout as delay } from 'node:timers/promises';
import { SKILL_FILE } from '../../contract/names.js';
import { decodeText } from '../../contract/text.js';
import { ownFile } from '../files/file-within.js';
import { isRefusal, placed, refusal, unreadable, warning, type Finding } from '../finding.js';
import { versionKeyOf, openSkillFile, skillFileEntry, type SkillVersion, type SkillLocation } from '../skill.js';
import { LIMITS } from '../limits.js';
import { NO_POLICY, POLICY_FILE, POLICY_KEY, unusablePolicy, type Policy } from '../format/openai-policy.js';
import type { Parser } from './parser.js';
import { ObservedStamps } from '../files/observed-stamps.js';
import { holdsFrontmatter, readHeader, throughFrontmatter, type HeaderReading } from '../format/skill-file.js';
import { SETTLE_MS, UnreadableError, type Tree, type TreeEntry, type TreeFile } from '../tree.js';

const NONE: readonly never[] = [];

/** Ties what was found in a SKILL.md to that file, and adds what its name and place give away. */
function skillFileFindings(findings: readonly Finding[], fileName: string, { path }: SkillLocation): Finding[] {
  const all = [...findings];
  if (fileName !== SKILL_FILE) {
    all.push(
      warning('file-name-case', `The file is named ${fileName}. Rename it to SKILL.md, since other clients miss it.`),
    );
  }
  if (path.split('/').length > LIMITS.skillDepth) {
    all.push(
      refusal(
        'limit-exceeded',
        'The skill lies more than 16 folders deep. Move it up, or add a deeper folder as a source.',
      ),
    );
  }
  return all.map((finding) => ({ ...finding, file: fileName }));
}

async function unlessUnreadable<Result>(reading: Promise<Result>, instead: () => Result): Promise<Result> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof UnreadableError) return instead();
    throw error;
  }
}

/** What was read of a file, and how many of its bytes were parsed for that. */
type Sized<Reading> = Reading & { size?: number };

async function headerOf(file: TreeFile, location: SkillLocation, parser: Parser): Promise<Sized<HeaderReading>> {
  const bytes = await file.read(holdsFrontmatter);
  const rules = { folderName: location.folderName, lenientNames: location.rules.lenientNames };
  const frontmatter = throughFrontmatter(bytes);
  if (!frontmatter) return readHeader(bytes, rules);
  return Object.assign(await parser.parse('header', frontmatter, rules), { size: frontmatter.length });
}

async function policyOf(file: TreeFile | 'barred' | 'absent', parser: Parser): Promise<Sized<Policy>> {
  if (file === 'absent') return NO_POLICY;
  if (file === 'barred') return unusablePolicy('It is a link out of the skill, or no file. Put the file itself there.');
  if (file.size > LIMITS.frontmatterBytes) return unusablePolicy('It is over the limit of 64 KiB. Shorten it.');
  const bytes = await unlessUnreadable<Buffer | undefined>(file.read(), () => undefined);
  if (!bytes) return unusablePolicy("Give the server's user permission to read it.");
  if (decodeText(bytes)?.includes(POLICY_KEY) === false) return NO_POLICY;
  return { ...(await parser.parse('policy', bytes)), size: bytes.length };
}

/** Saving in place empties a file before it fills it, and a skill must not be refused for that instant. */
async function openOnceSaved(tree: Tree, folder: string, entry: TreeEntry): Promise<TreeFile | Finding> {
  const file = await openSkillFile(tree, folder, entry);
  if (!('stamp' in file) || file.size > 0 || file.settled) return file;
  await delay(SETTLE_MS);
  return openSkillFile(tree, folder, entry);
}

const isSameLocation = (a: SkillLocation, b: SkillLocation) =>
  a.plugin === b.plugin &&
  a.pluginPath === b.pluginPath &&
  a.isPluginUnknown === b.isPluginUnknown &&
  a.isNested === b.isNested &&
  a.isLinked === b.isLinked;

/**
 * Reads the frontmatter and marks of the skill in `folder`, whose `entries` hold a SKILL.md, and nothing else of it.
 * Gives `previous` back unread if they are as they were.
 */
export async function readSkill(
  tree: Tree,
  folder: string,
  entries: readonly TreeEntry[],
  location: SkillLocation,
  parser: Parser,
  previous?: SkillVersion,
): Promise<SkillVersion> {
  const entry = skillFileEntry(entries)!;
  const file = await unlessUnreadable(openOnceSaved(tree, folder, entry), () => unreadable(entry.name));
  const policyFile = entries.some(({ name }) => name === 'agents')
    ? await ownFile(tree, folder, POLICY_FILE)
    : 'absent';
  const stamp = 'stamp' in file ? file.stamp : undefined;
  const policyStamp = typeof policyFile === 'string' ? policyFile : policyFile.stamp;
  if (stamp && stamp === previous?.stamp && policyStamp === previous.policyStamp && isSameLocation(location, previous))
    return previous;

  const reading: Sized<HeaderReading> =
    'stamp' in file
      ? await unlessUnreadable(headerOf(file, location, parser), () => ({ findings: [unreadable(entry.name)] }))
      : { findings: [file] };
  const policy = await policyOf(policyFile, parser);
  const findings = [...skillFileFindings(reading.findings, entry.name, location), ...policy.findings];
  const header = findings.some(isRefusal) ? undefined : reading.header;
  const version = {
    key: '',
    treeId: await tree.idOf?.(folder),
    source: location.source,
    rules: location.rules,
    path: location.path,
    folderName: location.folderName,
    plugin: location.plugin,
    pluginPath: location.pluginPath,
    isPluginUnknown: location.isPluginUnknown,
    isNested: location.isNested,
    isLinked: location.isLinked,
    name: header?.name ?? reading.name ?? location.folderName,
    header,
    isExplicitOnly: policy.isExplicitOnly,
    diagnostics: findings.length > 0 ? placed(findings, location) : NONE,
    openTree: await tree.detach(folder),
    sharing: undefined,
    innerSkills: NONE,
    frontmatterBytes: (reading.size ?? 0) + (policy.size ?? 0),
    stamp,
    policyStamp,
    observed: new ObservedStamps(),
  };
  version.key = versionKeyOf(version);
  return version;
}
