import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { killGroup, type Git } from './process.js';
import { READERS, takeTurn, whenInTheWay } from './queues.js';

const IDLE_MS = 2000;
const IDLE_WHILE_OTHERS_WAIT_MS = 20;
const STALL_MS = 60_000;
const LINE_FEED = 0x0a;
const HEADER = /^([0-9a-f]+) (\w+) (\d+)$/;

export interface GitObject {
  id: string;
  type: string;
  size: number;
  /** Empty under `--batch-check`. */
  bytes: Buffer;
}

/** Git ended before it had answered, as it does when the repository is gone. */
export class BatchEndedError extends Error {}

/** Git died of an object that was asked for earlier, and never came to this one. */
class NotReachedError extends Error {}

interface PendingObject {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** One run of `git cat-file`, which answers requests in order and ends when none has come for a while. */
class BatchRun {
  isOpen = true;
  readonly #requests: PendingObject[] = [];
  readonly #idle = setTimeout(() => this.#finishIfIdle(), IDLE_MS).unref();
  readonly #inTheWay = whenInTheWay(READERS, IDLE_WHILE_OTHERS_WAIT_MS, () => this.#finishIfIdle());
  readonly #stall = setTimeout(() => killGroup(this.child), STALL_MS).unref();
  #unsent = '';
  #header = '';
  #object: GitObject | undefined;
  #received = 0;

  constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    private readonly hasContents: boolean,
    endTurn: () => void,
  ) {
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => this.#take(chunk));
    child.on('close', () => {
      this.isOpen = false;
      clearTimeout(this.#idle);
      clearTimeout(this.#stall);
      clearInterval(this.#inTheWay);
      endTurn();
      for (const [index, request] of this.#requests.splice(0).entries())
        request.reject(index > 0 && this.#object ? new NotReachedError() : new BatchEndedError());
    });
  }

  ask(name: string): Promise<GitObject | undefined> {
    if (this.#unsent === '') process.nextTick(() => this.#send());
    this.#unsent += `${name}\n`;
    return new Promise((resolve, reject) => this.#requests.push({ resolve, reject }));
  }

  /** Git still answers what it has been asked. */
  finish(): void {
    this.isOpen = false;
    this.#send();
    this.child.stdin.end();
  }

  /** One write for all that was asked in a turn, since each wakes git. */
  #send(): void {
    if (this.#unsent !== '') this.child.stdin.write(this.#unsent);
    this.#unsent = '';
  }

  #finishIfIdle(): void {
    if (this.#requests.length === 0) this.finish();
  }

  #take(chunk: Buffer): void {
    this.#inTheWay.refresh();
    this.#idle.refresh();
    this.#stall.refresh();
    for (let at = 0; at < chunk.length;)
      at = this.#object ? this.#takeContent(this.#object, chunk, at) : this.#takeHeader(chunk, at);
  }

  #takeHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(LINE_FEED, at);
    this.#header += chunk.toString('latin1', at, end === -1 ? chunk.length : end);
    if (end === -1) return chunk.length;
    const [, id, type = '', size] = HEADER.exec(this.#header) ?? [];
    this.#header = '';
    const object =
      id === undefined
        ? undefined
        : { id, type, size: Number(size), bytes: Buffer.allocUnsafe(this.hasContents ? Number(size) : 0) };
    if (object && this.hasContents) [this.#object, this.#received] = [object, 0];
    else this.#requests.shift()?.resolve(object);
    return end + 1;
  }

  // A line feed follows each object's content.
  #takeContent(object: GitObject, chunk: Buffer, at: number): number {
    const count = Math.min(object.size + 1 - this.#received, chunk.length - at);
    chunk.copy(object.bytes, this.#received, at, at + count);
    this.#received += count;
    if (this.#received > object.size) {
      this.#object = undefined;
      this.#requests.shift()?.resolve(object);
    }
    return at + count;
  }
}

/** Looks up many objects through one git process. */
export class Batch {
  #run: BatchRun | undefined;
  #starting: Promise<void> | undefined;

  constructor(
    private readonly git: Git,
    private readonly mode: '--batch' | '--batch-check',
    private readonly priority: () => number,
  ) {}

  /** `name` is anything that git can resolve, and holds no line feed. */
  async get(name: string): Promise<GitObject | undefined> {
    for (;;) {
      while (!this.#run?.isOpen) await (this.#starting ??= this.#start().finally(() => (this.#starting = undefined)));
      try {
        return await this.#run.ask(name);
      } catch (error) {
        if (!(error instanceof NotReachedError)) throw error;
      }
    }
  }

  /** Later requests see the repository as it is then. */
  finish(): void {
    this.#run?.finish();
  }

  async #start(): Promise<void> {
    const endTurn = await takeTurn(READERS, { signal: this.git.signal, priority: this.priority() });
    try {
      const child = await this.git.startInTurn(['cat-file', this.mode], this.priority());
      this.#run = new BatchRun(child, this.mode === '--batch', endTurn);
    } catch (error) {
      endTurn();
      throw error;
    }
  }
}
