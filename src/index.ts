import { z } from 'zod';
import { Catalog } from './catalog/catalog.js';
import type { Reader } from './catalog/reader.js';
import { Call } from './client/call.js';
import { Downloader, type Download, type DownloadOptions } from './client/download.js';
import { checkMenuOptions, type MenuOptions } from './client/listing.js';
import { localOrigin } from './client/origins.js';
import { catalogOptionsSchema, type CatalogOptions } from './config/schema.js';
import type { Collection } from './contract/api.js';
import { availableSkillsBlock } from './contract/prompts.js';
import type { SkillReader } from './contract/reader.js';
import { checked } from './contract/requests.js';
import { SILENT } from './runtime/log.js';

export { CatalogError } from './contract/errors.js';
export type { Activation, Diagnostic, Resource, SkillSummary } from './contract/api.js';
export type { CatalogOptions, Download, DownloadOptions };

const budgetSchema = z.object({ budget: z.int().min(0) });

export interface SkillCatalog extends SkillReader {
  /** Stops watching and polling, so that the process can exit. */
  close(): Promise<void>;
}

/** What `openCatalog` gives. Its methods are those of the client, so that a backend's tests need no server. */
export interface OpenCatalog extends SkillCatalog {
  collections(): Promise<Collection[]>;
  /** The `<available_skills>` block for a model's prompt, or '' if it would be empty. */
  menu(options?: MenuOptions): Promise<string>;
  /** Writes exactly one version of a skill to `dir`, and tells which, and where its folder is. */
  download(name: string, dir: string, options?: DownloadOptions & { signal?: AbortSignal }): Promise<Download>;
}

async function menuOf(reader: Reader, options: MenuOptions): Promise<string> {
  checkMenuOptions(options);
  const { query, source, collection, ...search } = options;
  const { budget } = search;
  if (query !== undefined)
    return (await reader.rank(query, { ...search, source, collection, invocableOnly: true })).toBlock();
  if (budget === undefined) return availableSkillsBlock(await reader.discover({ source, collection }));
  return (await reader.menu({ source, collection, budget: checked(budgetSchema, { budget }).budget })).block;
}

/** Loads the sources and keeps them current until `close`. */
export async function openCatalog(options: CatalogOptions): Promise<OpenCatalog> {
  const catalog = await Catalog.open(checked(catalogOptionsSchema, options), {
    log: SILENT,
    environment: process.env,
    isLive: true,
  });
  const downloader = new Downloader();
  // Answers are copied because they share objects with the caches, and belong to the caller.
  return {
    discover: async (filter) => structuredClone(await catalog.reader().discover(filter)),
    search: async (query, filter) => catalog.reader().search(query, filter),
    activate: async (name, pin) => structuredClone(await catalog.reader().activate(name, pin)),
    readResource: async (name, path, pin) => catalog.reader().readResource(name, path, pin),
    collections: async () => catalog.reader().collections(),
    menu: async (filter = {}) => menuOf(catalog.reader(), filter),
    async download(name, dir, pin = {}) {
      const call = new Call({ signal: pin.signal }, Infinity);
      return structuredClone(await downloader.download(localOrigin(catalog.reader()), name, dir, pin, call));
    },
    close: () => catalog.close(),
  };
}
