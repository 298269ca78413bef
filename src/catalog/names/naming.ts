import { isName, MAX_NAME_LENGTH, readSkillName, toName } from '../../contract/names.js';
import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import { forEachPaced } from '../../runtime/pace.js';
import { sha256 } from '../../skill/files/digest.js';
import { byPrecedence, priorityOf } from '../../skill/discovery/priority.js';
import { isServed, type ServedVersion } from '../../skill/skill.js';
import type { VersionCache } from '../cache.js';
import { relisted, type Entry } from '../entry.js';

const SUFFIX_DIGITS = 6;

/** Which skill of one source answers to which name. */
export interface Names {
  /** By listed name, refused and denied skills too. */
  readonly owners: Map<string, Entry>;
  /** By listed name: the other plugins' copies of its owner, which are identical to it unless a hold parts them. */
  readonly copies: Map<string, Entry[]>;
  /** By every other way to write a plugin's skill, such as `<plugin>:<name>` and `<plugin>-<name>`. */
  readonly aliases: Map<string, Entry>;
  /** By a name that several skills were given, all of them: the winner first, and those that no name leads to as well. */
  readonly clashes: Map<string, Entry[]>;
  /** The skills that are refused, and whose folder gives no valid name. */
  readonly unnamed: Entry[];
}

/** The lowest wins. A skill that only a hold keeps takes no name from a living one, if it can have another. */
function rankOf({ current, plugin }: Entry): number {
  if (current) return priorityOf(current);
  return plugin === undefined ? -1 : Number.MAX_SAFE_INTEGER;
}

function winnerFirst(a: Entry, b: Entry): number {
  return rankOf(a) - rankOf(b) || byPrecedence(a.current?.path ?? a.path, b.current?.path ?? b.path);
}

/** A hold changes no name, so a held skill is compared as its source has it. */
export const comparedVersionOf = ({ version, current, held }: Entry): ServedVersion | undefined =>
  current && isServed(current) && (held ?? !version) ? current : version;

/** Only skills with equal frontmatter are read any further. One that cannot be read is like no other. */
export async function areIdentical(one: Entry, other: Entry, cache: VersionCache): Promise<boolean> {
  const [a, b] = [one, other].map(comparedVersionOf);
  if (!a || !b || JSON.stringify(a.header.frontmatter) !== JSON.stringify(b.header.frontmatter)) return false;
  const revisions = [a, b].map((version) => cache.revisionOf(version).catch(() => undefined));
  const [first, second] = await Promise.all(revisions);
  return first !== undefined && first === second;
}

/** As much of `<plugin>-<name>` as fits beside six hex digits of its own. */
export function suffixedNameOf(skill: SkillRef, { owners }: Pick<Names, 'owners'>): string {
  const start = toName(`${skill.plugin}-${ownNameOf(skill)}`.slice(0, MAX_NAME_LENGTH - SUFFIX_DIGITS - 1));
  for (let round = 0; ; round++) {
    const name = `${start}-${sha256(`${skill.plugin}:${ownNameOf(skill)}:${round}`).slice(0, SUFFIX_DIGITS)}`;
    if (!owners.has(name)) return name;
  }
}

export const hasSuffix = (name: string): boolean => /-[0-9a-f]{6}$/.test(name);

/** `<plugin>-<name>`, or where that is taken or too long, the name with a suffix. */
export function longNameOf(skill: SkillRef, names: Pick<Names, 'owners'>): string {
  const wanted = `${skill.plugin}-${ownNameOf(skill)}`;
  return isName(wanted) && !names.owners.has(wanted) ? wanted : suffixedNameOf(skill, names);
}

async function resolveClash(rivals: Entry[], names: Names, cache: VersionCache): Promise<void> {
  const [winner] = rivals.sort(winnerFirst) as [Entry];
  names.owners.set(winner.name, winner);
  const plugins = new Set([winner.plugin, undefined]);
  const distinct = [winner];
  for (const [at, entry] of rivals.entries()) {
    // With no plugin of its own to name it by, a skill that loses cannot be reached.
    if (plugins.has(entry.plugin)) continue;
    plugins.add(entry.plugin);
    let twin: Entry | undefined;
    for (const earlier of distinct) twin ??= (await areIdentical(earlier, entry, cache)) ? earlier : undefined;
    const name = twin?.name ?? longNameOf(entry, names);
    const listed = (rivals[at] = name === entry.name ? entry : relisted(entry, { name, ownName: entry.name }));
    if (twin) {
      names.copies.set(name, [...(names.copies.get(name) ?? []), listed]);
    } else {
      names.owners.set(name, listed);
      distinct.push(listed);
    }
  }
}

function addAliases(names: Names, entry: Entry): void {
  const { plugin, name } = entry;
  if (plugin === undefined) return;
  const { owners, aliases } = names;
  aliases.set(`${plugin}:${ownNameOf(entry)}`, entry).set(`${plugin}:${name}`, entry);
  // "a-b" and "c" spell the same as "a" and "b-c", and the choice must not depend on the order of a scan.
  const hyphenated = `${plugin}-${ownNameOf(entry)}`;
  const rival = aliases.get(hyphenated);
  if (!owners.has(hyphenated) && (!rival || plugin < rival.plugin!)) aliases.set(hyphenated, entry);
}

/** `entries` go by the names that their authors gave them. */
export async function nameSkills(entries: readonly Entry[], cache: VersionCache): Promise<Names> {
  const names: Names = { owners: new Map(), copies: new Map(), aliases: new Map(), clashes: new Map(), unnamed: [] };
  const { owners, copies, clashes } = names;
  await forEachPaced(entries, (entry) => {
    if (!entry.version && !isName(entry.name)) return void names.unnamed.push(entry);
    const first = owners.get(entry.name);
    if (!first) owners.set(entry.name, entry);
    else if (!clashes.get(entry.name)?.push(entry)) clashes.set(entry.name, [first, entry]);
  });
  for (const name of [...clashes.keys()].sort()) await resolveClash(clashes.get(name)!, names, cache);
  await forEachPaced([...owners.values(), ...[...copies.values()].flat()], (entry) => addAliases(names, entry));
  return names;
}

/** The owner of a listed name, and then its copies. */
export function ownerAndCopies({ owners, copies }: Names, name: string): Entry[] {
  const owner = owners.get(name);
  return owner ? [owner, ...(copies.get(name) ?? [])] : [];
}

/** The skills whose authors gave them this name, whatever they are listed as. */
export function skillsCalled({ owners, clashes }: Names, name: string): Entry[] {
  const owner = owners.get(name);
  return clashes.get(name) ?? (owner && owner.ownName === undefined ? [owner] : []);
}

export interface NameReading {
  plugin?: string;
  name: string;
}

/** What a written name may mean: a name, or a plugin and a name on either side of a colon or any hyphen. */
export function readingsOf(written: string): NameReading[] {
  const read = readSkillName(written);
  if (!read || read.plugin !== undefined) return read ? [read] : [];
  const splits = [...written.matchAll(/-/g)].map(({ index }) => ({
    plugin: written.slice(0, index),
    name: written.slice(index + 1),
  }));
  return [read, ...splits];
}
