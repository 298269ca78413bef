import { join } from 'node:path';
import PQueue from 'p-queue';
import type { ServedEntry } from '../../catalog/entry.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { SourceIndex } from '../../catalog/source-index.js';
import type { CatalogSettings } from '../../config/schema.js';
import { cacheDirOf } from '../../runtime/cache-dir.js';
import { sha256 } from '../../skill/files/digest.js';
import { contentStampOf, loadedStampOf } from '../../skill/files/load.js';
import { identityOf } from '../../sources/settings.js';
import type { Source } from '../../sources/source.js';
import { readDigestFile, writeDigestFile, type Stored } from './digest-file.js';
import type { IndexDigests } from './digests.js';

const FOLDER = 'digests/v1';

const stores = new WeakMap<Source, DigestStore>();

/** One source's digests, kept on disk so that a restart need not read every file again. */
export class DigestStore {
  #reading: Promise<Map<string, Stored>> | undefined;
  #isChanged = false;
  readonly #saves = new PQueue({ concurrency: 1 });

  private constructor(
    private readonly source: Source,
    private readonly file: string,
  ) {}

  static of({ source, settings: entry }: SourceIndex, settings: CatalogSettings): DigestStore {
    if (!stores.has(source)) {
      const name = sha256(identityOf(entry)).slice(0, 32);
      stores.set(source, new DigestStore(source, join(cacheDirOf(settings), FOLDER, name)));
    }
    return stores.get(source)!;
  }

  /** The digests of this very content, if they are stored. */
  async find({ version }: ServedEntry): Promise<IndexDigests | undefined> {
    const stored = (await this.#stored).get(version.path);
    if (!stored) return undefined;
    // Whatever goes wrong here is met again, and dealt with, when the skill is opened.
    return stored.stamp === (await contentStampOf(version).catch(() => undefined)) ? stored.digests : undefined;
  }

  async keep(skill: SkillHandle, digests: IndexDigests): Promise<void> {
    const { version, without } = skill.entry;
    // The stamp is of the whole version, and some callers get it without its inner skills.
    const stamp = without ? undefined : await loadedStampOf(skill);
    if (stamp === undefined) return;
    (await this.#stored).set(version.path, { stamp, digests });
    this.#isChanged = true;
  }

  get #stored(): Promise<Map<string, Stored>> {
    return (this.#reading ??= readDigestFile(this.file));
  }

  /** Never rejects. */
  save(): Promise<void> {
    return this.#saves.add(async () => {
      if (!this.#isChanged) return;
      this.#isChanged = false;
      const stored = await this.#stored;
      const present = new Set(this.source.content?.skills.map(({ path }) => path));
      for (const path of stored.keys()) if (!present.has(path)) stored.delete(path);
      await writeDigestFile(this.file, stored);
    });
  }
}
