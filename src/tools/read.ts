import type { z } from 'zod';
import { clipped } from '../contract/text.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Conversation } from './conversation.js';
import type { readInput } from './inputs.js';
import { parentFolderOf, isShared, SkillTree, type LinkReading } from './layout.js';
import { climbs, climbsAsFar, readLink, writes, type WrittenPath } from './links.js';
import { Siblings } from './siblings.js';
import { SkillFiles } from './skill-files.js';

type ReadInput = z.output<typeof readInput>;

/** A reading that leads to something in the skill's own list. */
interface ListedReading extends LinkReading {
  listed: string;
}

const MAX_SEARCHED_FILES = 100;
const MAX_SEARCHED_BYTES = 256 * 1024;
const MAX_SUGGESTIONS = 10;

const leavesFolder = ({ anchor, paths }: WrittenPath) => anchor === 'plugin' || paths.some(climbs);

function matchesOf(readings: LinkReading[], layout: SkillTree): ListedReading[] {
  return readings.flatMap((reading) => {
    const listed = layout.listedAt(reading.target);
    return listed === undefined ? [] : { ...reading, listed };
  });
}

/** A call does not say which file a link came from, so where that matters, the Markdown files are asked. */
async function confirmed<Each extends LinkReading>(
  link: WrittenPath,
  readings: Each[],
  files: SkillFiles,
): Promise<Each[]> {
  const folders = new Set(readings.map(({ from }) => from));
  const writers = (await files.activation()).resources.filter(
    ({ path, mediaType, size }) =>
      mediaType === 'text/markdown' && size <= MAX_SEARCHED_BYTES && folders.has(parentFolderOf(path)),
  );
  for (const { path } of writers.slice(0, MAX_SEARCHED_FILES))
    if (writes(await files.text(path), link)) return readings.filter(({ from }) => from === parentFolderOf(path));
  return [];
}

/** The link climbs from one of the skill's own folders at least as far as the skill's, so its start makes no difference. */
function climbsToTop({ from, target }: LinkReading, { paths }: WrittenPath): boolean {
  const bare = (path: string) => path.replace(/^(?:\.\.(?:\/|$))+/, '');
  return !isShared(from) && paths.some((path) => climbs(path) && bare(path) === bare(target));
}

function notFound(
  { name, path }: ReadInput,
  link: WrittenPath,
  matches: ListedReading[],
  nearest?: CatalogError,
): CatalogError {
  const suggestions = [...new Set(matches.map(({ listed }) => listed))].slice(0, MAX_SUGGESTIONS);
  const noFile = `The skill "${name}" has no file ${JSON.stringify(clipped(path, 200))}.`;
  if (suggestions.length > 0) return new CatalogError('resource_not_found', noFile, { suggestions });
  if (nearest?.code === 'resource_not_found') return nearest;
  if (!leavesFolder(link)) return new CatalogError('resource_not_found', noFile);
  const message =
    `Go on without this file, and tell the user if the task needs it. ${noFile} ${nearest ? `${nearest.message} ` : ''}` +
    'For the catalog’s operators: a file outside the skill’s folder is served only if the "share" setting of its source names it.';
  return new CatalogError(nearest?.code ?? 'resource_not_found', message, nearest);
}

/**
 * Whether a link that no file writes for one of the skill's own may still be taken for it. Not if SKILL.md has any path
 * that climbs as far, since it may name the folder or a pattern, and not if another file writes it for something outside.
 */
async function mayFallBack(link: WrittenPath, readings: LinkReading[], files: SkillFiles): Promise<boolean> {
  const { instructions } = await files.activation();
  return !climbsAsFar(instructions, link) && (await confirmed(link, readings, files)).length === 0;
}

/** Tries what a link may mean, from the surest to the least sure. */
async function follow(
  link: WrittenPath,
  files: SkillFiles,
  request: ReadInput,
  conversation: Conversation,
): Promise<string> {
  const skill = await files.activation();
  const layout = new SkillTree(skill);
  const siblings = new Siblings(conversation, skill, request);
  const readings = layout.readingsOf(link);
  const inOwn = readings.filter(({ from }) => !isShared(from));
  const inShared = readings.filter(({ from }) => isShared(from));

  const matches = matchesOf(readings, layout);
  const fromTop = matches.find(({ from }) => from === '');
  const likely = fromTop ?? matches.find((match) => climbsToTop(match, link));
  const isInDoubt = matches.some(({ listed }) => listed !== fromTop?.listed);
  const [written] = isInDoubt ? await confirmed(link, matches, files) : [];
  const sure = written ?? fromTop;
  const fallback = !sure && likely && (await mayFallBack(link, inOwn, files)) ? likely : undefined;

  const read = async (match: ListedReading | undefined) => match && files.read([match.listed], request);
  const readSibling = () =>
    siblings.readByName(inOwn).catch((error: unknown) => {
      // A skill that happens to be named like one of this skill's folders must not hide that folder.
      if (!fallback || !(hasCode(error, 'skill_invalid') || hasCode(error, 'skill_denied'))) throw error;
      return undefined;
    });
  const text =
    (await read(sure)) ??
    (await readSibling()) ??
    (await read(fallback)) ??
    (await siblings.readByPath([...inOwn, ...(await confirmed(link, inShared, files))], layout)) ??
    (await files.readInAnyCase(
      layout.targetsOf(link, '').flatMap((target) => layout.pathOf(target) ?? []),
      request,
    ));
  if (text !== undefined) return text;
  throw notFound(request, link, likely ? [] : matches, siblings.failure ?? files.missing);
}

/** A link to a sibling needs only to know where its own skill lies, so it outlasts that skill's revision. */
async function followWithoutPin(
  link: WrittenPath,
  { name, pin }: SkillFiles,
  request: ReadInput,
  conversation: Conversation,
) {
  const skill = await conversation.reader.activate(name, { source: pin.source });
  return new Siblings(conversation, skill, request).readByName(new SkillTree(skill).readingsOf(link));
}

export async function readSkillResource(request: ReadInput, conversation: Conversation): Promise<string> {
  const link = readLink(request.path);
  const files = await SkillFiles.open(conversation, request.name, request);
  if (!leavesFolder(link)) return (await files.read(link.paths, request)) ?? follow(link, files, request, conversation);

  try {
    await files.activation();
  } catch (error) {
    const text = hasCode(error, 'revision_not_found') && (await followWithoutPin(link, files, request, conversation));
    if (text) return text;
    throw error;
  }
  return follow(link, files, request, conversation);
}
