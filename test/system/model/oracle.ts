import { sha256 } from '../../support/files.js';
import { markersIn } from './random.js';
import { INNER_NAME, type Placement } from './repository.js';

/** The parts of a config that decide who gets what. */
export interface Policy {
  /** The patterns of each caller. */
  allow: Record<string, string[]>;
  deny: { name: string; source?: string; revision?: string }[];
  hold: { name: string; source: string; revision: string }[];
  keepDeletedDays: number;
}

/** A source's skills in its newest commit, and in all its commits. */
export interface History {
  current: Placement[];
  ever: Placement[];
  hasBrokenManifest: boolean;
}

export const addressOf = ({ plugin, name }: Placement) => (plugin ? `${plugin}:${name}` : name);
const ownNameIn = (written: string) => written.split(':').at(-1);

/** By the formula of the manual. */
export function revisionOf({ files }: Placement) {
  const paths = Object.keys(files).sort();
  return sha256(paths.map((path) => `${sha256(files[path])}  ${path}\n`).join(''));
}

function matches(pattern: string, skill: Placement) {
  const [source, name] = pattern.split('/');
  return (
    ['*', skill.source].includes(source) && ['*', `${skill.plugin}:*`, addressOf(skill), skill.name].includes(name)
  );
}

/** What a pattern with a plain name covers depends on which skill keeps that name. */
const coversByPlugin = (pattern: string, skill: Placement) =>
  matches(pattern, skill) && /[*:]/.test(pattern.split('/')[1]);

function isDenied(skill: Placement, { deny }: Policy) {
  return deny.some(
    ({ name, source = skill.source, revision = revisionOf(skill) }) =>
      [skill.name, addressOf(skill)].includes(name) && source === skill.source && revision === revisionOf(skill),
  );
}

/** A source with a broken manifest may serve any earlier commit, deleted skills and all. */
function isGone({ name, source }: Placement, { current, hasBrokenManifest }: History, policy: Policy) {
  const isHeld = policy.hold.some((hold) => hold.source === source && ownNameIn(hold.name) === name);
  return policy.keepDeletedDays === 0 && !isHeld && !hasBrokenManifest && !current.some((skill) => skill.name === name);
}

/**
 * All that a caller may be sent, as markers and revisions: each version of a skill that its rules cover where that
 * version lay, unless the version is denied or the skill is gone. A denied inner skill is no part of the outer one.
 */
export function permitted(caller: string, histories: History[], policy: Policy): Set<string> {
  const versions = histories.flatMap((history) => history.ever.filter((skill) => !isGone(skill, history, policy)));
  return new Set(
    versions
      .filter((skill) => policy.allow[caller].some((pattern) => matches(pattern, skill)) && !isDenied(skill, policy))
      .flatMap((skill) => {
        const isWithheld = (path: string) => path.startsWith(`${INNER_NAME}/`) && isDenied(skill.inner, policy);
        const texts = Object.entries(skill.files).flatMap(([path, text]) => (isWithheld(path) ? [] : text));
        return [revisionOf(skill), ...markersIn(texts.join(''))];
      }),
  );
}

/** The skills that a caller must get in their newest version. Without these, a server that sent nothing would pass. */
export function owed(caller: string, { current, hasBrokenManifest }: History, policy: Policy): Placement[] {
  if (hasBrokenManifest) return [];
  const rivalsOf = (skill: Placement) => current.filter((other) => other !== skill && other.name === skill.name);
  return current.filter(
    (skill) =>
      !skill.isBroken &&
      policy.allow[caller].some((pattern) => coversByPlugin(pattern, skill)) &&
      rivalsOf(skill).every(({ plugin }) => skill.plugin && plugin !== skill.plugin) &&
      !policy.deny.some(({ name }) => ownNameIn(name) === skill.name || skill.name === INNER_NAME) &&
      !policy.hold.some(({ name, source }) => source === skill.source && [skill.name, addressOf(skill)].includes(name)),
  );
}

/** Whether a pin that the caller could have taken must still resolve, under the name that the skill had then. */
export function isOwedPin(caller: string, skill: Placement, policy: Policy): boolean {
  const isPlain = !skill.isBroken && !skill.inner && !skill.hadBrokenManifest;
  const isKept = policy.keepDeletedDays > 0 && policy.deny.length === 0;
  return (
    isPlain &&
    isKept &&
    skill.plugin !== undefined &&
    policy.allow[caller].some((pattern) => coversByPlugin(pattern, skill))
  );
}
