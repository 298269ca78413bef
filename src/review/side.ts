import { buffer } from 'node:stream/consumers';
import type { LinkingSkill } from '../authoring/broken-links.js';
import { countLineEnds } from '../authoring/markdown.js';
import type { Activation, Diagnostic, SkillSummary } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import type { SkillReader } from '../contract/reader.js';
import { decodeText } from '../contract/text.js';
import type { ContentFile, SkillContent } from '../inventory/inventory.js';
import type { Catalog } from '../catalog/catalog.js';
import { CatalogError } from '../contract/errors.js';

/** One source before or after the change, as it is served or would be. */
export interface Side {
  /** With `frontmatter` and `revision`. A skill that cannot be activated is not among them. */
  skills: SkillSummary[];
  diagnostics: Diagnostic[];
  reader: Pick<SkillReader, 'activate' | 'readResource'>;
  /** Whether this very content is in no list only because the config denies it. */
  denies?(skill: SkillSummary): Promise<boolean>;
}

type VersionFile = ContentFile & { size: number };

/** One version of a skill, whose files are read when they are asked for. */
export interface ReviewedSkill extends LinkingSkill {
  activation: Activation;
  files: ReadonlyMap<string, VersionFile>;
  content: SkillContent;
}

/** Of the files that `other` has too, none is read from this side, which may be far away. */
export async function openVersion(
  { reader }: Side,
  entry: SkillSummary,
  other?: ReviewedSkill,
): Promise<ReviewedSkill> {
  const pin = { source: entry.source, revision: entry.revision };
  const activation = await reader.activate(entry.name, pin);
  const { stream, digest, size, mediaType } = await reader.readResource(entry.name, SKILL_FILE, pin);
  const skillFile = await buffer(stream);
  const files = new Map(
    [{ path: SKILL_FILE, digest, size, mediaType, executable: false }, ...activation.resources].map((file) => [
      file.path,
      { ...file, isExecutable: file.executable },
    ]),
  );

  async function read(file: ContentFile): Promise<Buffer | AsyncIterable<Buffer>> {
    if (file.path === SKILL_FILE) return skillFile;
    if (other?.files.get(file.path)?.digest === file.digest) return other.content.read(file);
    return (await reader.readResource(entry.name, file.path, pin)).stream;
  }

  const { instructions, frontmatter, modelInvocable = true } = activation;
  const written = (decodeText(skillFile) ?? '').trimEnd();
  return {
    activation,
    files,
    instructions,
    firstLine: countLineEnds(written) - countLineEnds(instructions) + 1,
    content: { frontmatter, modelInvocable, files: [...files.values()], read },
    async text(path) {
      const bytes = await read(files.get(path)!);
      return decodeText(Buffer.isBuffer(bytes) ? bytes : await buffer(bytes)) ?? '';
    },
  };
}

/** The only source of a catalog in this process. */
export async function localSide(catalog: Catalog): Promise<Side> {
  // A catalog opens on its cached commit while a fetch is slow or fails, and a review of that would pass anything.
  await catalog.idle();
  const { id: source, error } = catalog.snapshot.statuses()[0]!;
  if (error !== null) throw new CatalogError('unavailable', `The source "${source}" could not be loaded. ${error}`);

  const reader = catalog.reader();
  const listed = await reader.discover({ source, include: 'frontmatter,revision,examples' });
  // Only now that each skill has been activated are all refusals known.
  const diagnostics = catalog.reader().diagnostics({ source, limit: Infinity }).items;
  return { reader, diagnostics, skills: listed.filter(({ revision }) => revision !== undefined) };
}
