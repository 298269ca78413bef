import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { CatalogError } from '../errors.js';
import { isName } from '../names.js';

export interface Link {
  name: string;
  /** What the link may mean in that skill, the most literal first. '' is the skill's own folder. */
  paths: string[];
}

function resolve(name: string, written: string): { name: string; path: string } | undefined {
  const parts = posix
    .normalize(`./${written.replaceAll('\\', '/')}`)
    .split('/')
    .filter((part) => part !== '' && part !== '.');
  if (parts[0] !== '..') return { name, path: parts.join('/') };
  const [, sibling = '', ...rest] = parts;
  return isName(sibling) ? { name: sibling, path: rest.join('/') } : undefined;
}

/** Reads a path as a skill's Markdown writes it. `../<skill>/` only ever changes the name that is looked up. */
export function readLink(name: string, written: string): Link {
  const text = written.toWellFormed();
  const bare = text.replace(/#[^#/]*$/, '');
  const [exact, ...looser] = [text, bare, unescape(bare)].map((each) => resolve(name, each));
  const first = exact ?? looser[0];
  if (!first) throw new CatalogError('invalid_path', 'The path leads out of the skill, and not into another one.');
  const paths = [first, ...looser].flatMap((reading) => (reading?.name === first.name ? reading.path : []));
  return { name: first.name, paths: [...new Set(paths)] };
}
