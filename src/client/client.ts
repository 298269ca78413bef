import {
  activationSchema,
  collectionListSchema,
  type Activation,
  type Collection,
  type SkillSummary,
} from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { isResourcePath } from '../contract/names.js';
import type { DiscoverOptions, Pin, ResourceContent, SearchOptions, SkillReader } from '../contract/reader.js';
import { checked, pinQuerySchema, skillNameSchema } from '../contract/requests.js';
import { skillUrl } from '../contract/urls.js';
import { Downloader, type Download, type DownloadOptions } from './download.js';
import { parsed } from './failures.js';
import { fetchMenu, listSkills, searchSkills, type MenuOptions } from './listing.js';
import type { CallOptions, ClientOptions } from './options.js';
import { HttpOrigin } from './origins.js';
import { fetchResource } from './resource.js';
import { Transport } from './transport.js';

/** Every failure is a `CatalogError`, except that an aborted call rejects with its signal's reason. */
export interface SkillClient extends SkillReader {
  discover(options?: DiscoverOptions & CallOptions): Promise<SkillSummary[]>;
  search(query: string, options?: SearchOptions & CallOptions): Promise<SkillSummary[]>;
  activate(name: string, pin?: Pin & CallOptions): Promise<Activation>;
  readResource(name: string, path: string, pin?: Pin & CallOptions): Promise<ResourceContent>;
}

/** What `createClient` gives. A program that stands in for a client, or wraps one, need only be a `SkillClient`. */
export interface CatalogClient extends SkillClient {
  /** With no slash at its end. */
  readonly baseUrl: string;
  /** The collections in which the caller may see a skill. */
  collections(options?: CallOptions): Promise<Collection[]>;
  /** The `<available_skills>` block for a model's prompt, or '' if it would be empty. */
  menu(options?: MenuOptions & CallOptions): Promise<string>;
  /** Writes exactly one version of a skill to `dir`, and tells which, and where its folder is. */
  download(name: string, dir: string, options?: DownloadOptions & CallOptions): Promise<Download>;
}

// Names and paths are checked on this side too, since a ".." in one would make a URL of another route.
const addressSchema = pinQuerySchema.extend({ name: skillNameSchema });

export function createClient(clientOptions: ClientOptions): CatalogClient {
  const transport = new Transport(clientOptions);
  const downloader = new Downloader();
  return {
    get baseUrl() {
      return transport.baseUrl;
    },

    discover: async (options = {}) => (await listSkills(transport, options, transport.begin(options))).skills,
    search: async (query, options = {}) => searchSkills(transport, query, options, transport.begin(options)),
    menu: async (options = {}) => fetchMenu(transport, options, transport.begin(options)),

    async collections(options) {
      return parsed(collectionListSchema, await transport.get('/collections', transport.begin(options))).collections;
    },

    async activate(name, pin = {}) {
      checked(addressSchema, { ...pin, name });
      return parsed(activationSchema, await transport.get(skillUrl('', name, pin), transport.begin(pin)));
    },

    async readResource(name, path, pin = {}) {
      checked(addressSchema, { ...pin, name });
      if (!isResourcePath(path) || !path.isWellFormed())
        throw new CatalogError('invalid_path', 'A path must be written as the skill’s list of resources gives it.');
      return fetchResource(transport, name, path, pin, transport.begin(pin));
    },

    async download(name, dir, options = {}) {
      const call = transport.begin(options);
      return downloader.download(new HttpOrigin(transport, call), name, dir, options, call);
    },
  };
}
