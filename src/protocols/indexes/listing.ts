import { createHash } from 'node:crypto';
import { clipped } from '../../contract/text.js';
import { SKILL_FILE } from '../../contract/names.js';
import { archiveUrl, resourceUrl } from '../../contract/urls.js';
import { pace } from '../../runtime/pace.js';
import type { Indexed } from './entries.js';
import { SCHEMA_V2, type EntryV1, type EntryV2 } from './schemas.js';

// The installer counts UTF-16 units, and skips an entry that has more.
const MAX_DESCRIPTION = 1024;
const CHUNK_CHARACTERS = 64 * 1024;

export type IndexVersion = 'v0.1' | 'v0.2';

function entryV2({ name, source, description, digests }: Indexed, baseUrl: string): EntryV2 | undefined {
  const { revision, digest, isLone } = digests;
  if (digest === undefined) return undefined;
  const pin = { source, revision };
  return {
    name,
    description: clipped(description, MAX_DESCRIPTION),
    type: isLone ? 'skill-md' : 'archive',
    url: isLone ? resourceUrl(baseUrl, name, SKILL_FILE, pin) : archiveUrl(baseUrl, name, pin),
    digest: `sha256:${digest}`,
  };
}

function entryV1({ name, description, isNamedOtherwise, digests }: Indexed): EntryV1 | undefined {
  const { revision, paths } = digests;
  if (paths === undefined || isNamedOtherwise) return undefined;
  // OpenCode keeps the files that it has fetched until `version` changes.
  return { name, description: clipped(description, MAX_DESCRIPTION), version: revision, files: [SKILL_FILE, ...paths] };
}

const FORMATS = {
  'v0.2': { opening: `{"$schema":"${SCHEMA_V2}","skills":[`, entryOf: entryV2 },
  'v0.1': { opening: '{"skills":[', entryOf: entryV1 },
};

/** One index. It keeps its validator and not its text, which can be many megabytes and is quick to write again. */
export class WellKnownIndex {
  /** The SHA-256 of the text. */
  digest = '';
  /** In bytes. */
  size = 0;

  private constructor(
    private readonly version: IndexVersion,
    readonly skills: readonly Indexed[],
    private readonly baseUrl: string,
  ) {}

  static async of(version: IndexVersion, skills: readonly Indexed[], baseUrl: string): Promise<WellKnownIndex> {
    const listing = new WellKnownIndex(version, skills, baseUrl);
    const hash = createHash('sha256');
    for await (const chunk of listing.chunks()) {
      hash.update(chunk);
      listing.size += chunk.length;
    }
    listing.digest = hash.digest('hex');
    return listing;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const { opening, entryOf } = FORMATS[this.version];
    let [text, separator] = [opening, ''];
    for (const skill of this.skills) {
      const entry = entryOf(skill, this.baseUrl);
      if (!entry) continue;
      text += separator + JSON.stringify(entry);
      separator = ',';
      if (text.length < CHUNK_CHARACTERS) continue;
      yield Buffer.from(text);
      text = '';
      await pace();
    }
    yield Buffer.from(`${text}]}`);
  }
}
