import { LRUCache } from 'lru-cache';

// The key, the bookkeeping and the objects around a value, so that tiny values cannot pile up without bound.
const ENTRY_OVERHEAD_BYTES = 400;

export interface CacheCounts {
  readonly name: string;
  hits: number;
  misses: number;
}

export const countsFor = (name: string): CacheCounts => ({ name, hits: 0, misses: 0 });

/** Keeps the most recently used values up to a size in bytes. Callers that miss together share one load. */
export class ByteCache<Key extends string | number, Value extends object> {
  readonly #values: LRUCache<Key, Value>;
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
    this.#values.set(key, value, { size });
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
}
