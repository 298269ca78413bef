import { randomInt } from 'node:crypto';
import { withRoom } from './growth.js';

export interface VocabularyData {
  /** The UTF-16 units of every term, end to end. */
  units: Uint16Array<ArrayBuffer>;
  /** Term `n` runs from `offsets[n]` to `offsets[n + 1]`. */
  offsets: Uint32Array<ArrayBuffer>;
  /** An open-addressed hash table of term numbers plus one, never more than half full. */
  slots: Uint32Array<ArrayBuffer>;
  size: number;
  /** Random, so that no skill can be written to fill one stretch of the table. Term numbers do not depend on it. */
  seed: number;
}

const FNV_PRIME = 0x01000193;

/**
 * Numbers terms in the order they are first seen. A `Map` would have to be rebuilt on the thread that receives it,
 * stops at 2^24 keys, and keeps a whole body alive for each key that V8 sliced from it.
 */
export class Vocabulary {
  constructor(
    private readonly data: VocabularyData = {
      units: new Uint16Array(1024),
      offsets: new Uint32Array(256),
      slots: new Uint32Array(256),
      size: 0,
      seed: randomInt(2 ** 31),
    },
  ) {}

  get size(): number {
    return this.data.size;
  }

  /** The term's number, or -1. */
  find(term: string): number {
    return this.data.slots[this.slotOf(term)]! - 1;
  }

  /** The term's number, which is the next free one if the term is new. */
  add(term: string): number {
    const { data } = this;
    const slot = this.slotOf(term);
    if (data.slots[slot]) return data.slots[slot] - 1;

    const start = data.offsets[data.size]!;
    data.units = withRoom(data.units, start + term.length);
    for (let at = 0; at < term.length; at++) data.units[start + at] = term.charCodeAt(at);
    data.size++;
    data.offsets = withRoom(data.offsets, data.size + 1);
    data.offsets[data.size] = start + term.length;
    data.slots[slot] = data.size;
    if (data.size * 2 > data.slots.length) this.doubleSlots();
    return data.size - 1;
  }

  /** The contents without the room left for growth. */
  compact(): VocabularyData {
    const { units, offsets, size } = this.data;
    return { ...this.data, units: units.slice(0, offsets[size]), offsets: offsets.slice(0, size + 1) };
  }

  /** The slot that holds the term, or the empty one where it belongs. */
  private slotOf(term: string): number {
    const { slots, seed } = this.data;
    let hash = seed;
    for (let at = 0; at < term.length; at++) hash = mix(hash, term.charCodeAt(at));
    const mask = slots.length - 1;
    let slot = hash & mask;
    while (slots[slot] && !this.spells(slots[slot]! - 1, term)) slot = (slot + 1) & mask;
    return slot;
  }

  private spells(number: number, term: string): boolean {
    const { units, offsets } = this.data;
    const start = offsets[number]!;
    if (offsets[number + 1]! - start !== term.length) return false;
    for (let at = 0; at < term.length; at++) if (units[start + at] !== term.charCodeAt(at)) return false;
    return true;
  }

  private doubleSlots(): void {
    const { units, offsets, size, seed } = this.data;
    const slots = new Uint32Array(this.data.slots.length * 2);
    const mask = slots.length - 1;
    for (let number = 0; number < size; number++) {
      let hash = seed;
      for (let at = offsets[number]!; at < offsets[number + 1]!; at++) hash = mix(hash, units[at]!);
      let slot = hash & mask;
      while (slots[slot]) slot = (slot + 1) & mask;
      slots[slot] = number + 1;
    }
    this.data.slots = slots;
  }
}

/** A step of FNV-1a, with the high bits folded down because only the low ones choose a slot. */
function mix(hash: number, unit: number): number {
  const product = Math.imul(hash ^ unit, FNV_PRIME);
  return product ^ (product >>> 15);
}
