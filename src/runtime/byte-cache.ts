import { LRUCache } from 'lru-cache';

// The key, the bookkeeping and the objects around a value, so that tiny values cannot pile up without bound.
const ENTRY_OVERHEAD_BYTES = 400;
/** Beyond this share of its size, the cache counts as full for a value that is asked for only once. */
const SHARE_FOR_NEWCOMERS = 0.3;
const REMEMBERED_MISSES = 4096;

export interface CacheCounts {
  readonly name: string;
  hits: number;
  misses: number;
}

export const countsFor = (name: string): CacheCounts => ({ name, hits: 0, misses: 0 });

/** Keeps the most recently used values up to a size in bytes. Callers that miss together share one load. */
export class ByteCache<Key extends string | number, Value extends object> {
  readonly #values: LRUCache<Key, Value>;
  readonly #turnedAway = new Set<Key>();
  readonly #loading = new Map<Key, { result?: Promise<Value> }>();

  constructor(
    readonly counts: CacheCounts,
    maxBytes: number,
    private readonly bytesOf: (value: Value, key: Key) => number,
  ) {
    this.#values = new LRUCache({ maxSize: maxBytes });
  }

  find(key: Key): Value | undefined {
    const known = this.#values.get(key);
    if (known) this.counts.hits++;
    else this.counts.misses++;
    return known;
  }

  keep(key: Key, value: Value, bytesOf = this.bytesOf): Value {
    const size = Math.ceil(bytesOf(value, key)) + ENTRY_OVERHEAD_BYTES;
    const hasRoom = this.#values.calculatedSize + size <= this.#values.maxSize * SHARE_FOR_NEWCOMERS;
    if (hasRoom || this.#isAskedAgain(key)) this.#values.set(key, value, { size });
    return value;
  }

  /** A hit comes back as the value itself, so that a hot path need not wait a turn. */
  get(key: Key, load: () => Value | Promise<Value>, bytesOf = this.bytesOf): Value | Promise<Value> {
    const joined = this.#loading.get(key)?.result;
    if (joined) this.counts.hits++;
    const known = joined ?? this.find(key);
    if (known) return known;
    const loaded = load();
    if (!(loaded instanceof Promise)) return this.keep(key, loaded, bytesOf);
    const loading = {
      result: loaded.then((value) => this.keep(key, value, bytesOf)).finally(() => this.#endLoad(key)),
    };
    this.#loading.set(key, loading);
    return loading.result;
  }

  #endLoad(key: Key): void {
    // A Map's outgrown tables hold their entries until a full collection, so each value would reach the old heap.
    this.#loading.get(key)!.result = undefined;
    this.#loading.delete(key);
  }

  /**
   * A full cache takes a value only at its second miss in a short while. So one pass over everything neither flushes
   * what is hot nor fills the heap with values that last just long enough to be costly to collect.
   */
  #isAskedAgain(key: Key): boolean {
    if (this.#turnedAway.delete(key)) return true;
    if (this.#turnedAway.size >= REMEMBERED_MISSES) this.#turnedAway.clear();
    this.#turnedAway.add(key);
    return false;
  }
}
