import { join, relative } from 'node:path';
import type { Edit } from '../client/disk/compare.js';
import type { CatalogError } from '../contract/errors.js';
import type { PullRequest } from '../pull/job.js';
import type { Step } from '../pull/plan.js';
import type { Outcome } from '../pull/pull.js';
import { printable } from './terminal.js';

const DONE: Record<Step['action'], string> = {
  add: 'added',
  update: 'updated',
  remove: 'removed',
  replace: 'replaced',
  adopt: 'adopted',
  repair: 'repaired',
};
const ALWAYS_COUNTED = ['add', 'update', 'remove'];
const EDITS: Record<Edit['kind'], string> = {
  added: 'was added',
  changed: 'was changed',
  deleted: 'was deleted',
  'line-ends': 'differs only in its line ends',
  unproven: 'did not come from a pull on this machine, and the catalog cannot send it again',
};
const MAX_PATHS_SHOWN = 5;

const say = (line: string) => console.log(printable(line));
const warn = (line: string) => console.error(printable(line));

function shown(...parts: string[]): string {
  const fromHere = relative('', join(...parts)) || '.';
  return fromHere.startsWith('..') ? join(...parts) : fromHere;
}

function someOf(items: string[], separator: string): string {
  const more = items.length > MAX_PATHS_SHOWN ? [`and ${items.length - MAX_PATHS_SHOWN} more`] : [];
  return [...items.slice(0, MAX_PATHS_SHOWN), ...more].join(separator);
}

function lineOf({ name, action, version, change, isDenied }: Step, outcome: Outcome, isCheck: boolean): string {
  const verb = isCheck ? `would ${action}`.padEnd(12) : DONE[action].padEnd(8);
  const linker = action === 'add' && outcome.linkedFrom.get(name);
  const leftBehind = change.leftBehind.map((path) => shown(outcome.dir, path));
  const parts = [
    `${verb} ${name}${version ? ` (${version.source}, ${version.revision.slice(0, 12)})` : ''}`,
    linker && `since ${linker} links to it`,
    action === 'replace' && 'which came from another source',
    isDenied && 'which is denied',
    change.edits.length > 0 && 'by force',
    leftBehind.length > 0 && `but not ${someOf(leftBehind, ', ')}`,
  ];
  return parts.filter(Boolean).join(', ');
}

function describeConflict({ name, change, isForeign, isDenied }: Step, dir: string): string {
  const folder = shown(dir, change.oldFolders[0] ?? change.next?.folder ?? name);
  // Where files really differ, those that are only unaccounted for would bury them.
  const real = change.edits.filter(({ kind }) => kind !== 'unproven');
  if (real.length === 0) return `${folder} ${EDITS.unproven}.`;
  const paths = real.map(({ path }) => shown(dir, path));
  if (isForeign && !isDenied) return `${folder} is in the way, and was not written by pull: ${someOf(paths, ', ')}.`;
  const edits = someOf(
    real.map(({ kind }, index) => `${paths[index]} ${EDITS[kind]}`),
    '; ',
  );
  const hint = real.some(({ kind }) => kind === 'line-ends')
    ? ' If git converts them, mark the folder -text in .gitattributes.'
    : '';
  return `${folder} ${isDenied ? 'is denied, but is kept, since it has' : 'has'} local changes: ${edits}.${hint}`;
}

function cureFor(name: string, { code }: CatalogError, { named }: Outcome, { frozen, lockFile }: PullRequest): string {
  if (code === 'invalid_path') return 'Ask its author to rename that file, or select the other skills by name.';
  if (code === 'invalid_request') return '';
  if (frozen) return 'A pull without --frozen brings the lock up to date.';
  return named.has(name)
    ? `To do without it, pull by the other names, or take it out of "selection" in ${lockFile}.`
    : '';
}

function totalsOf({ steps, skills, failures }: Outcome, isCheck: boolean): string {
  const counts = Object.entries(DONE).flatMap(([action, done]) => {
    const count = steps.filter((step) => step.action === action).length;
    return count > 0 || ALWAYS_COUNTED.includes(action) ? `${count} ${isCheck ? `to ${action}` : done}` : [];
  });
  const changed = new Set([...steps.map(({ name }) => name), ...failures.keys()]);
  const unchanged = [...skills.keys()].filter((name) => !changed.has(name)).length;
  return [...counts, `${unchanged} unchanged`, ...(failures.size > 0 ? [`${failures.size} failed`] : [])].join(', ');
}

/** Prints what a pull did, or would do, and gives its exit code. */
export function reportPull(outcome: Outcome, request: PullRequest): 0 | 1 {
  const { dir, steps, conflicts, failures, changesLock, isUnfinished } = outcome;
  const { check = false, lockFile } = request;
  for (const step of steps) say(lineOf(step, outcome, check));
  for (const step of conflicts) warn(describeConflict(step, dir));
  for (const [name, error] of failures) warn(`${error.message} ${cureFor(name, error, outcome, request)}`.trim());
  outcome.warnings.forEach(warn);
  if (outcome.isStopped) {
    warn(
      `Nothing ${steps.length > 0 ? 'else ' : ''}was changed. Move away what you want to keep, or give --force to lose it.`,
    );
    return 1;
  }
  for (const [name, lock] of outcome.claimed) warn(`Kept ${name}, since ${shown(lock)} selects it too.`);
  for (const [name, path] of outcome.lostPaths)
    warn(`${name} points at ${path}, which leads nowhere in this layout. Pull with --layout source.`);
  if (check && changesLock) say(`would write  ${lockFile}`);
  if (isUnfinished) say('would clear  what an unfinished pull left');
  say(`${shown(dir)}: ${totalsOf(outcome, check)}`);
  return failures.size > 0 || (check && (steps.length > 0 || changesLock || isUnfinished)) ? 1 : 0;
}
