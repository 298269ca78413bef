import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Activation } from '../contract/api.js';
import { CatalogError, hasCode, messageOf } from '../contract/errors.js';
import type { Pin } from '../contract/reader.js';
import { checked, pinQuerySchema, skillNameSchema } from '../contract/requests.js';
import { scopeOf, type Scope } from '../contract/scope.js';
import type { Call } from './call.js';
import { applyChanges, restoreModes, type Change } from './disk/apply.js';
import { compare, describe, FolderState } from './disk/compare.js';
import { inSourceLayout, layoutSchema, Destination, type Copy, type Layout } from './disk/copy.js';
import { Disk } from './disk/disk.js';
import { errnoOf, realPathOf } from './disk/file-system.js';
import { Workspace } from './disk/workspace.js';
import { writeSkill, type Origin } from './disk/write-skill.js';

const MAX_TRIES_WHILE_CHANGING = 3;
const MAX_REMEMBERED_FILES = 100_000;

export interface DownloadOptions extends Pin {
  /**
   * `flat`, the default, makes `dir` the skill's folder. `source` writes `<source id>/<path in the source>` under `dir`,
   * for the skill, its shared files and the skills that it links to, so that relative paths between them work.
   */
  layout?: Layout;
  /** Replace files that this client did not write. Paths that are never served, such as `.env`, still stay. */
  force?: boolean;
}

/** The activation of the version that was written. */
export interface Download extends Activation {
  /** The absolute path of the folder that has its SKILL.md. */
  dir: string;
}

const requestSchema = z.object({
  ...pinQuerySchema.shape,
  name: skillNameSchema,
  dir: z.string().min(1, 'must be the path of a folder'),
  layout: layoutSchema.optional(),
});

interface Item {
  name: string;
  manifest: Activation;
  place: Destination;
  /** Once it has been downloaded. */
  written?: { copy: Copy; into: string };
}

/** The skill that another links to. Identical skills of several plugins share a name, and its own plugin's is meant. */
export async function findLinked(
  find: (name: string, scope: Scope) => Promise<Activation>,
  name: string,
  { source, plugin }: Pick<Activation, 'source' | 'plugin'>,
  { collection }: Scope,
): Promise<Activation> {
  const listed = await find(name, { source, collection });
  if (plugin === undefined || listed.plugin === plugin) return listed;
  const own = await find(`${plugin}:${name}`, { source, collection }).catch((error: unknown) => {
    if (!hasCode(error, 'skill_not_found')) throw error;
  });
  return own?.revision === listed.revision ? own : listed;
}

/** A skill in the source layout, and then all that it links to, directly or not. */
async function withLinked(origin: Origin, name: string, manifest: Activation, scope: Scope): Promise<Item[]> {
  const itemOf = (name: string, manifest: Activation) => ({
    name,
    manifest,
    place: new Destination(name, inSourceLayout(manifest)),
  });
  const items = [itemOf(name, manifest)];
  const seen = new Set([manifest.name]);
  for (const { manifest: from } of items) {
    for (const linked of from.linkedSkills.filter((each) => !seen.has(each))) {
      seen.add(linked);
      items.push(itemOf(linked, await findLinked((...args) => origin.manifest(...args), linked, from, scope)));
    }
  }
  return items;
}

/** `download`. With no lock file to go by, it replaces only files that it remembers having written. */
export class Downloader {
  /** By the `dir` of the call, the copies by their folders. */
  readonly #written = new LRUCache<string, Map<string, Copy>>({
    maxSize: MAX_REMEMBERED_FILES,
    sizeCalculation: (copies) => [...copies.values()].reduce((sum, { files }) => sum + files.size, 0),
  });

  async download(origin: Origin, name: string, dir: string, options: DownloadOptions, call: Call): Promise<Download> {
    checked(requestSchema, { ...options, name, dir });
    for (let tries = 1; ; tries++) {
      const manifest = await origin.manifest(name, options);
      try {
        return { ...manifest, dir: await this.#write(origin, name, manifest, await realPathOf(dir), options, call) };
      } catch (cause) {
        if (errnoOf(cause))
          throw new CatalogError('internal', `Cannot write the skill: ${messageOf(cause)}`, { cause });
        const mayHaveChanged = options.revision === undefined || options.layout === 'source';
        if (!hasCode(cause, 'revision_not_found') || !mayHaveChanged || tries === MAX_TRIES_WHILE_CHANGING) throw cause;
      }
    }
  }

  /** Resolves to the skill's folder. */
  async #write(origin: Origin, name: string, manifest: Activation, dir: string, options: DownloadOptions, call: Call) {
    const isFlat = options.layout !== 'source';
    const root = isFlat ? dirname(dir) : dir;
    const workFolder = join(root, isFlat ? `.${basename(dir)}.download` : '.skill-catalog-download');
    const items: Item[] = isFlat
      ? [{ name, manifest, place: new Destination(basename(dir)) }]
      : await withLinked(origin, name, manifest, scopeOf(options));
    const plan = () => this.#plan(root, dir, items, options);

    let changes = existsSync(workFolder) ? undefined : await plan();
    if (changes?.every(({ missing, outdated, edits }) => missing.length + outdated.length + edits.length === 0)) {
      for (const { lostModes } of changes) await restoreModes(root, lostModes);
      this.#remember(dir, changes);
    } else {
      await Workspace.use(workFolder, call, async (workspace) => {
        // The folder is looked at again after each round of downloads, since it may have been edited meanwhile.
        for (;;) {
          changes = await plan();
          const due = items.filter(({ written }, index) => !written && changes![index]!.missing.length > 0);
          if (due.length === 0) break;
          for (const item of due) {
            const into = workspace.newPath();
            item.written = { into, copy: await writeSkill(origin, item.name, item.manifest, item.place, into) };
          }
        }
        await applyChanges(workspace, changes);
        this.#remember(dir, changes);
      });
    }
    return join(root, items[0]!.place.folder);
  }

  /** One change for each item. Where two want one shared file, the first has it, which is the skill that was asked for. */
  async #plan(root: string, dir: string, items: Item[], { force }: DownloadOptions): Promise<Change[]> {
    const [disk, inventory, remembered] = [new Disk(root), new FolderState(), this.#written.get(dir)];
    for (const copy of remembered?.values() ?? []) inventory.allowToReplace(copy);
    const changes: Change[] = [];
    const copies: Copy[] = [];
    for (const { place, manifest, written } of items) {
      copies.push(written?.copy ?? (await describe(disk, place, manifest)));
      inventory.want(copies.at(-1)!);
    }
    for (const [index, copy] of copies.entries()) {
      const earlier = remembered?.get(copy.folder);
      const difference = await compare(disk, inventory, earlier ? [earlier] : [], copy);
      const [edit] = difference.edits;
      if (edit && !force) {
        const found = `${dir} holds something other than this version of the skill, at ${JSON.stringify(edit.path)}`;
        throw new CatalogError('invalid_request', `dir: ${found}. Use another folder, or force.`);
      }
      const files = new Map([...copy.files.keys()].map((path) => [path, inventory.wantedAt(path)!]));
      // A shared file that this skill no longer gets may be another's.
      const outdated = difference.outdated.filter((path) => files.has(path) || path.startsWith(`${copy.folder}/`));
      changes.push({ ...difference, next: { ...copy, files }, outdated, downloaded: items[index]!.written?.into });
    }
    return changes;
  }

  #remember(dir: string, changes: readonly Change[]): void {
    const copies = changes.map(({ next }): [string, Copy] => [next!.folder, next!]);
    this.#written.set(dir, new Map([...(this.#written.get(dir) ?? []), ...copies]));
  }
}
