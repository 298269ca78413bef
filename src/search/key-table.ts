import { randomInt } from 'node:crypto';

const FIRST_SIZE = 16;
/** Odd, and unknown to callers, so that no query can be made of terms that crowd into one place. */
const SCATTER = 2 * randomInt(2 ** 30, 2 ** 31) + 1;

/**
 * A map from the keys of terms. `Map` keeps each such number as an object of its own, and following those
 * was a tenth of a search.
 */
export class KeyTable<Value extends object> {
  #keys = new Float64Array(FIRST_SIZE);
  #values = new Array<Value | undefined>(FIRST_SIZE).fill(undefined);
  #count = 0;

  get(key: number): Value | undefined {
    return this.#values[this.#slotOf(key)];
  }

  /** For a key that it does not have yet. */
  add(key: number, value: Value): void {
    if (2 * ++this.#count > this.#keys.length) this.#grow();
    this.#put(key, value);
  }

  #put(key: number, value: Value): void {
    const slot = this.#slotOf(key);
    this.#keys[slot] = key;
    this.#values[slot] = value;
  }

  #slotOf(key: number): number {
    const mask = this.#keys.length - 1;
    let slot = Math.imul(key, SCATTER) >>> Math.clz32(mask);
    while (this.#values[slot] !== undefined && this.#keys[slot] !== key) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    const [keys, values] = [this.#keys, this.#values];
    this.#keys = new Float64Array(2 * keys.length);
    this.#values = new Array<Value | undefined>(2 * keys.length).fill(undefined);
    values.forEach((value, slot) => value && this.#put(keys[slot]!, value));
  }
}
