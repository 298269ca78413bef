import type { Activation } from '../contract/api.js';
import { hasCode, type CatalogError } from '../contract/errors.js';
import { SKILL_FILE } from '../contract/names.js';
import type { Pin, ResourceContent } from '../contract/reader.js';
import { addressFor, type Conversation } from './conversation.js';
import { excerptOf, type TextRange } from './excerpt.js';
import { findInFiles } from './find-in-folder.js';
import { childrenOf, listingOf, spellingOf } from './folders.js';
import { pinOf } from './pins.js';

class NotText extends Error {}

/**
 * A file's text with LF line ends, like a skill's instructions. Throws `NotText` unless it is UTF-8 text.
 * It is decoded as it comes, since a model gets only an excerpt of a file that may have many megabytes.
 */
async function* textOf({ stream }: ResourceContent, signal?: AbortSignal): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Buffer) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new NotText();
    }
  };
  let heldBack = '';
  for await (const bytes of stream as AsyncIterable<Buffer>) {
    signal?.throwIfAborted();
    if (bytes.includes(0)) throw new NotText();
    const text = heldBack + decode(bytes);
    heldBack = text.endsWith('\r') ? '\r' : '';
    yield text.slice(0, text.length - heldBack.length).replaceAll('\r\n', '\n');
  }
  yield heldBack + decode();
}

const folded = (path: string) => path.normalize().toLowerCase();

/** One skill's files as a model reads them: at the revision that it asks for, or else the one that it activated. */
export class SkillFiles {
  /** The most helpful of the failures to find a file so far. */
  missing: CatalogError | undefined;
  #activation: Activation | undefined;

  private constructor(
    private readonly conversation: Conversation,
    readonly name: string,
    readonly pin: Pin,
  ) {}

  static async open(conversation: Conversation, name: string, { source, revision }: Pin): Promise<SkillFiles> {
    const pinned = await pinOf(conversation, name, source);
    const isMeant = pinned && (revision ?? pinned.revision) === pinned.revision;
    return new SkillFiles(
      conversation,
      name,
      isMeant ? { source: pinned.source, revision: pinned.revision } : { source, revision },
    );
  }

  async activation(): Promise<Activation> {
    return (this.#activation ??= this.#remembered() ?? (await this.conversation.reader.activate(this.name, this.pin)));
  }

  /** The first of these paths that is a file, or else the first that is a folder. */
  async read(paths: readonly string[], wanted: TextRange): Promise<string | undefined> {
    for (const path of paths) {
      const text = path === '' ? undefined : await this.#readFile(path, wanted);
      if (text !== undefined) return text;
    }
    return this.#readFolder(paths, wanted);
  }

  /** The one file whose path is one of these but for letter case, under a line with its real name. */
  async readInAnyCase(paths: readonly string[], wanted: TextRange): Promise<string | undefined> {
    const meant = new Set(paths.map(folded));
    const [file, another] = (await this.#files()).filter(({ path }) => meant.has(folded(path)));
    const text = file && !another ? await this.#readFile(file.path, wanted) : undefined;
    return file && text && `[The file’s real name is ${file.path}]\n${text}`;
  }

  /** The whole text of a file that is known to be small. Empty if it is not text. */
  async text(path: string): Promise<string> {
    let text = '';
    for await (const chunk of this.#chunksOf(path)) text += chunk;
    return text;
  }

  /** Ends where the file turns out not to be text. */
  async *#chunksOf(path: string): AsyncGenerator<string> {
    const { reader, signal } = this.conversation;
    try {
      yield* textOf(await reader.readResource(this.name, path, this.pin), signal);
    } catch (error) {
      if (!(error instanceof NotText)) throw error;
    }
  }

  async #files(): Promise<{ path: string; size?: number }[]> {
    return [{ path: SKILL_FILE }, ...(await this.activation()).resources];
  }

  #remembered(): Activation | undefined {
    const known = this.conversation.activations.get(this.name);
    return known?.revision === this.pin.revision && known?.source === this.pin.source ? known : undefined;
  }

  async #readFile(path: string, wanted: TextRange): Promise<string | undefined> {
    const { reader, signal } = this.conversation;
    const content = await reader.readResource(this.name, path, this.pin).catch((error: unknown) => {
      if (!hasCode(error, 'resource_not_found')) throw error;
      this.missing = error.suggestions?.length ? error : (this.missing ?? error);
    });
    if (!content) return undefined;
    try {
      return await excerptOf(textOf(content, signal), wanted);
    } catch (error) {
      if (!(error instanceof NotText)) throw error;
      const file = (await this.activation()).resources.find((each) => each.path.normalize() === path.normalize());
      const url = file && addressFor(this.conversation, file.url);
      const where = url === undefined ? '' : ` A host can download it from ${url}`;
      return `[This file is not UTF-8 text, so it is not shown: ${content.mediaType}, ${content.size} bytes.]${where}`;
    }
  }

  async #readFolder(folders: readonly string[], wanted: TextRange): Promise<string | undefined> {
    // A remembered list is good only while its revision is served, which no read has shown yet for the root.
    if (this.#remembered() && !this.missing) await this.text(SKILL_FILE);
    const files = await this.#files();
    for (const folder of folders.map((each) => spellingOf(each, files))) {
      const inside = files.filter(({ path }) => folder === '' || path.startsWith(`${folder}/`));
      if (inside.length === 0) continue;
      if (wanted.find === undefined) return excerptOf([listingOf(folder, childrenOf(folder, inside))], wanted);
      return findInFiles(inside, (path) => this.#chunksOf(path), wanted.find, wanted.offset);
    }
    return undefined;
  }
}
