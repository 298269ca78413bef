import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import PQueue from 'p-queue';
import type { Git } from '../../git/process.js';
import { MIB } from '../../skill/limits.js';
import { runGit } from './run-git.js';
import { BRANCH } from './wire.js';

// 2000-01-01. The date is fixed so that the id depends only on the tree, and late enough for any archive format.
const SIGNATURE = 'skill-catalog <skill-catalog@localhost> 946684800 +0000';
const MESSAGE = 'Serve the current skills\n';

/** `data` is an object's id, or the mark that `blob` gave. */
export interface ImportEntry {
  mode: '040000' | '100644' | '100755';
  data: string;
  path: string;
}

const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
const quote = (path: string) => `"${path.replace(/["\\\n]/g, octal)}"`;

/** The commands of one `git fast-import`. Calls may overlap: each is written whole, in its turn. It leaves no ref. */
export class FastImport {
  readonly #commands = new PQueue({ concurrency: 1 });
  readonly #answers: AsyncIterator<string, undefined>;
  #lastMark = 0;

  private constructor(
    private readonly input: Writable,
    output: Readable,
    private readonly onWrite: (bytes: number) => void,
  ) {
    this.#answers = createInterface({ input: output })[Symbol.asyncIterator]();
  }

  /** Git has stored all that `work` gave it by the time that this resolves. */
  static run<Result>(
    git: Git,
    { isLarge, onWrite }: { isLarge: boolean; onWrite: (bytes: number) => void },
    work: (importer: FastImport) => Promise<Result>,
  ): Promise<Result> {
    const settings = {
      'pack.compression': '1',
      // Thousands of small packs would slow every fetch, but each fetch compresses a loose object again.
      'fastimport.unpackLimit': isLarge ? '0' : '100',
    };
    return runGit(git, ['fast-import', '--quiet', '--depth=0'], settings, ({ stdin, stdout }) => {
      const importer = new FastImport(stdin, stdout, onWrite);
      return work(importer).finally(() => importer.#commands.add(() => void stdin.end()));
    });
  }

  /** Adds a file's content, and gives its mark. */
  blob(content: Buffer | Readable, size: number): Promise<string> {
    const mark = `:${++this.#lastMark}`;
    return this.#commands.add(async () => {
      let missing = size;
      try {
        await this.#write(`blob\nmark ${mark}\ndata ${size}\n`);
        for await (const piece of (Buffer.isBuffer(content) ? [content] : content) as AsyncIterable<Buffer>) {
          // Git would take a byte too many for the start of a command.
          if (piece.length > missing) throw new Error('A file is longer than its stated size');
          missing -= piece.length;
          await this.#write(piece);
        }
        return mark;
      } finally {
        if (!Buffer.isBuffer(content)) content.destroy();
        // After a failed read git still counts on the rest. No tree will hold this blob.
        for (; missing > 0; missing -= MIB) await this.#write(Buffer.alloc(Math.min(missing, MIB)));
      }
    });
  }

  /** Adds a folder, and gives its id. */
  async tree(entries: readonly ImportEntry[]): Promise<string> {
    // Only a commit can make a tree. This one is emptied before it ends.
    const [, , id] = (await this.#ask(this.#startCommit(entries), 'ls ""\ndeleteall\n\n')).split(/\s/);
    return id!;
  }

  /** Adds a commit with no parent, and gives its id. `copies` has, for each further path, the one that it is a copy of. */
  commit(entries: readonly ImportEntry[], copies: ReadonlyMap<string, string>): Promise<string> {
    const copying = [...copies].map(([path, original]) => `C ${quote(original)} ${quote(path)}\n`).join('');
    const start = this.#startCommit(entries);
    return this.#ask(start, `${copying}\nget-mark :${this.#lastMark}\n`);
  }

  #startCommit(entries: readonly ImportEntry[]): string {
    const changes = entries.map(({ mode, data, path }) => `M ${mode} ${data} ${quote(path)}\n`).join('');
    return `commit ${BRANCH}\nmark :${++this.#lastMark}\ncommitter ${SIGNATURE}\ndata ${MESSAGE.length}\n${MESSAGE}${changes}`;
  }

  /** Git answers in order, so the next command need not wait for this one's answer. */
  async #ask(start: string, end: string): Promise<string> {
    const { answer } = await this.#commands.add(async () => {
      const answer = this.#answers.next();
      await this.#write(`${start}${end}reset ${BRANCH}\n`);
      return { answer };
    });
    const { value } = await answer;
    if (value === undefined) throw new Error('git fast-import ended early');
    return value;
  }

  #write(bytes: string | Buffer): Promise<void> {
    this.onWrite(bytes.length);
    return new Promise((resolve, reject) => this.input.write(bytes, (error) => (error ? reject(error) : resolve())));
  }
}
