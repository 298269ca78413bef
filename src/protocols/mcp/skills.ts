import { isUtf8 } from 'node:buffer';
import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Resource } from '@modelcontextprotocol/server';
import { DIRECTORY_MIME_TYPE, type Skill, type SkillSource } from '@modelcontextprotocol/server/ext/skills';
import { pageOf } from '../../catalog/output/paging.js';
import { CatalogError } from '../../contract/errors.js';
import { SKILL_FILE } from '../../contract/names.js';
import { childrenOf } from '../../tools/folders.js';
import { quoted } from '../../skill/finding.js';
import type { SkillHandle } from '../../catalog/handle.js';
import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import { joinPath } from '../../skill/tree.js';
import { frontmatterForMcp, ineligibleForMcpByMark, type Ineligible } from '../eligibility.js';
import type { Exchange } from './exchange.js';
import { addressOf, uriOf, type Address } from './uris.js';

/** Where hosts that were written for a draft of the extension look for skills. */
export const INDEX_URI = 'skill://index.json';
const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';

const MIN_PAGE = 100;
// The official client gives up after 64 pages. The rest is room for a catalog that grows while it is being listed.
const MAX_PAGES = 50;

const ENTRY = 'mcp entry';

async function entryOf(skill: SkillHandle): Promise<Skill | Ineligible> {
  const verdict = await frontmatterForMcp(skill);
  if ('reason' in verdict) return verdict;
  const resources = [...skill.files.values()].map(({ path, digest, size }) => ({
    uri: uriOf(skill.entry, path),
    digest: `sha256:${digest}`,
    size,
  }));
  return { uri: uriOf(skill.entry, SKILL_FILE), frontmatter: verdict.frontmatter, resources };
}

const isEntry = (entry: Skill | Ineligible): entry is Skill => 'uri' in entry;

function skillFileResource({ uri, frontmatter: { name, description } }: Skill): Resource {
  return { uri, name, description, mimeType: 'text/markdown' };
}

function indexEntry({ uri, frontmatter: { name, description }, resources }: Skill) {
  const skillFile = resources === 'dynamic' ? undefined : resources.find((resource) => resource.uri === uri);
  return { name, type: 'skill-md', description, url: uri, digest: skillFile?.digest };
}

/** A caller's view as the Skills extension sees it. */
export class McpSkills implements SkillSource {
  constructor(private readonly exchange: Exchange) {}

  list({ cursor }: { cursor?: string }) {
    return this.#answer(async () => {
      const { reader } = this.exchange;
      const listed = reader.listed();
      const limit = Math.max(MIN_PAGE, Math.ceil(listed.length / MAX_PAGES));
      const { items, nextCursor } = pageOf(listed, ({ name }) => name, { limit, cursor });
      const offered = items.filter((skill) => !ineligibleForMcpByMark(skill));
      return { skills: (await reader.deriveAll(offered, ENTRY, entryOf)).filter(isEntry), nextCursor };
    });
  }

  /** For `resources/list`, which the extension would answer on a single page. */
  async listSkillFiles(page: { cursor?: string }) {
    const { skills, nextCursor } = await this.list(page);
    return { resources: skills.map(skillFileResource), nextCursor };
  }

  get(uri: string) {
    return this.#at(uri, ({ path }, _skill, entry) => {
      if (path === SKILL_FILE) return entry;
      throw new CatalogError('invalid_request', `uri: must end in /${SKILL_FILE}, as ${entry.uri} does`);
    });
  }

  read(uri: string) {
    if (uri === INDEX_URI) return this.#answer(() => this.#index());
    const { audit } = this.exchange;
    return this.#at(uri, async ({ name, path }, skill) => {
      audit.resource = path;
      const file = skill.files.get(path);
      if (!file) throw new CatalogError('resource_not_found', `The skill "${name}" has no file ${quoted(path)}.`);
      const bytes = await skill.bytes(file);
      audit.isActivation = path === SKILL_FILE;
      // A host hashes the text that it gets, so this must keep a BOM and every line end, as toString does.
      const content = file.looksLikeText && isUtf8(bytes) ? { text: bytes.toString() } : { bytes };
      return { ...content, mimeType: file.mediaType };
    });
  }

  readDirectory(uri: string, { cursor }: { cursor?: string }) {
    return this.#at(uri, ({ name, path: folder }, skill, entry) => {
      this.exchange.audit.resource = folder || undefined;
      if (cursor !== undefined) throw new CatalogError('invalid_request', 'cursor: a folder has only one page');
      const resources = childrenOf(folder, skill.files.values()).map(({ name: child }): Resource => {
        const path = joinPath(folder, child);
        if (path === SKILL_FILE) return skillFileResource(entry);
        return {
          uri: uriOf(skill.entry, path),
          name: child,
          mimeType: skill.files.get(path)?.mediaType ?? DIRECTORY_MIME_TYPE,
        };
      });
      if (resources.length > 0) return { resources };
      throw new CatalogError('resource_not_found', `The skill "${name}" has no folder ${quoted(folder)}.`);
    });
  }

  /** Its entries have no frontmatter, so a host could not tell that a skill is kept from models. */
  async #index() {
    const { reader } = this.exchange;
    const offered = reader.listed().filter((skill) => isInvocable(skill.version) && !ineligibleForMcpByMark(skill));
    const skills = (await reader.deriveAll(offered, ENTRY, entryOf)).filter(isEntry).map(indexEntry);
    return { text: JSON.stringify({ $schema: INDEX_SCHEMA, skills }), mimeType: 'application/json' };
  }

  #at<Result>(
    uri: string,
    use: (address: Address, skill: SkillHandle, entry: Skill) => Result | Promise<Result>,
  ): Promise<Result> {
    const { reader, audit } = this.exchange;
    return this.#answer(async () => {
      const address = addressOf(uri);
      if (!address) throw new CatalogError('invalid_request', 'uri: must be skill://<source>/<name>/<path>');
      const { source, name } = address;
      audit.skill = name;
      audit.source = source;
      return reader.withSkill(name, { source }, async (skill) => {
        audit.served(skill);
        const entry = await reader.derive(skill, ENTRY, entryOf);
        if (isEntry(entry)) return use(address, skill, entry);
        throw new CatalogError(
          'skill_invalid',
          `The Skills extension cannot carry "${name}". ${entry.reason} The activate_skill tool gives it as it is.`,
        );
      });
    }, uri);
  }

  /** The SDK sends the message of whatever is thrown, and a system error's holds a path of the host. */
  async #answer<Result>(work: () => Promise<Result>, uri?: string): Promise<Result> {
    try {
      return await work();
    } catch (thrown) {
      const { code, message } = this.exchange.fail(thrown);
      if (code === 'internal' || code === 'unavailable')
        throw new ProtocolError(ProtocolErrorCode.InternalError, message);
      throw uri === undefined
        ? new ProtocolError(ProtocolErrorCode.InvalidParams, message)
        : new ResourceNotFoundError(uri, message);
    }
  }
}
