import { distance } from 'fastest-levenshtein';
import { baseName } from '../../skill/tree.js';

const MAX_NAMES = 5;
const MAX_PATHS = 10;
const SHORTEST_PART = 4;

/** Names that are a few typos away from the one asked for, or that hold it or are part of it. */
export function nearestNames<Skill extends { name: string }>(
  wanted: string,
  skills: readonly Skill[],
  mayOffer: (skill: Skill) => boolean = () => true,
): string[] {
  const tolerance = Math.max(2, Math.floor(wanted.length / 3));
  const near: { name: string; typos: number }[] = [];
  for (const skill of skills) {
    const { name } = skill;
    const [shorter, longer] = name.length < wanted.length ? [name, wanted] : [wanted, name];
    const overlaps = shorter.length >= SHORTEST_PART && longer.includes(shorter);
    if (!overlaps && longer.length - shorter.length > tolerance) continue;
    const typos = distance(wanted, name);
    if ((overlaps || typos <= tolerance) && mayOffer(skill)) near.push({ name, typos });
  }
  return near
    .sort((a, b) => a.typos - b.typos)
    .slice(0, MAX_NAMES)
    .map(({ name }) => name);
}

/** Letter case and Unicode form aside. */
export function pathsOfSameBaseName(wanted: string, paths: Iterable<string>): string[] {
  const name = baseName(wanted).normalize().toLowerCase();
  return [...paths].filter((path) => baseName(path).normalize().toLowerCase() === name).slice(0, MAX_PATHS);
}
