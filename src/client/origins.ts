import { rm, writeFile } from 'node:fs/promises';
import yauzl from 'yauzl';
import { activationSchema, type Activation } from '../contract/api.js';
import { CatalogError, messageOf } from '../contract/errors.js';
import { SKILL_FILE } from '../contract/names.js';
import type { Pin, SkillReader } from '../contract/reader.js';
import { nameSchema } from '../contract/requests.js';
import { scopeOf } from '../contract/scope.js';
import { archiveUrl, skillUrl, withQuery } from '../contract/urls.js';
import type { Call } from './call.js';
import { pinnedVersionSchema } from './disk/copy.js';
import { errnoOf } from './disk/file-system.js';
import { damaged, MAX_SKILL_FILE_BYTES, type Origin, type SaveFile } from './disk/write-skill.js';
import { notFromCatalog, parsed } from './failures.js';
import type { Transport } from './transport.js';

// For an entry's two headers, beside its path in each.
const ZIP_ENTRY_BYTES = 256;

// These become the names of folders, and parts of addresses.
const manifestSchema = activationSchema.extend({
  ...pinnedVersionSchema.shape,
  name: nameSchema,
  linkedSkills: nameSchema.array(),
});

async function* atMost(bytes: number, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    if ((bytes -= chunk.length) < 0) throw damaged('it is larger than its list of files says');
    yield chunk;
  }
}

/** A service, for one call. */
export class HttpOrigin implements Origin {
  constructor(
    private readonly transport: Transport,
    private readonly call: Call,
  ) {}

  /** The service does not count this as a use by a model. With `since`, it gives no version from before that one. */
  async manifest(name: string, { since, ...pin }: Pin & { since?: string }): Promise<Activation> {
    const path = withQuery(skillUrl('', name), { ...scopeOf(pin), revision: pin.revision, since, purpose: 'download' });
    const manifest = parsed(manifestSchema, await this.transport.get(path, this.call));
    if (manifest.revision !== (pin.revision ?? manifest.revision)) throw notFromCatalog();
    return manifest;
  }

  /** The archive takes one request for any number of files. It waits on the disk, since a zip is read from its end. */
  async readFiles(name: string, manifest: Activation, save: SaveFile, zipFile: string): Promise<void> {
    const { source, revision, resources } = manifest;
    let maxBytes = 0;
    for (const { path, size } of [{ path: SKILL_FILE, size: MAX_SKILL_FILE_BYTES }, ...resources])
      maxBytes += size + 2 * Buffer.byteLength(path) + ZIP_ENTRY_BYTES;

    // The address is built here, because the manifest's own may lead to another host, where the key must not go.
    const path = archiveUrl('', name, { source, revision });
    await this.transport.getInto(path, (chunks) => writeFile(zipFile, atMost(maxBytes, chunks)), this.call);
    await this.#unpack(zipFile, save).catch((error: unknown) => {
      this.call.options.signal?.throwIfAborted();
      const isOfZip = !(error instanceof CatalogError) && errnoOf(error) === undefined;
      throw isOfZip ? damaged(`its archive cannot be read (${messageOf(error)})`, error) : error;
    });
    await rm(zipFile);
  }

  /** An entry's mode and type are not looked at. */
  async #unpack(zipFile: string, save: SaveFile): Promise<void> {
    const zip = await yauzl.openPromise(zipFile, { decodeStrings: false });
    for await (const entry of zip.eachEntry()) {
      this.call.throwIfEnded();
      const content = await zip.openReadStreamPromise(entry);
      await save(entry.fileNameRaw.toString(), content).finally(() => content.destroy());
    }
  }
}

/** A catalog in this process. */
export function localOrigin(reader: Pick<SkillReader, 'activate' | 'readResource'>): Origin {
  return {
    manifest: (name, pin) => reader.activate(name, { ...scopeOf(pin), revision: pin.revision }),
    async readFiles(name, { source, revision, resources }, save) {
      for (const path of [SKILL_FILE, ...resources.map((file) => file.path)]) {
        const { stream } = await reader.readResource(name, path, { source, revision });
        await save(path, stream).finally(() => stream.destroy());
      }
    },
  };
}
