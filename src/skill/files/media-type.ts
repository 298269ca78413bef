import { posix } from 'node:path';
import { types } from 'mime-types';
import type { Resource } from '../../contract/api.js';
import type { FileFacts } from './digest.js';

// Languages whose extension the registry gives to something else (.ts is video), or to a type that invites running it.
const SOURCE_CODE = new Set(
  'bash bat cjs cls coffee csh cts dart dot js jsx less lua m mjs mod mts php pl pm r rs sass sc scm scss sh sql sum tcl tex tpl ts'.split(
    ' ',
  ),
);

const KIND_BY_FOLDER = new Map<string, Resource['kind']>([
  ['scripts/', 'script'],
  ['references/', 'reference'],
  ['assets/', 'asset'],
]);

export function mediaTypeOf(path: string, { looksLikeText, hasShebang }: FileFacts): string {
  const extension = posix.extname(path).slice(1).toLowerCase();
  const registered = types[extension];
  const isCode = hasShebang || SOURCE_CODE.has(extension) || registered?.startsWith('text/x-');
  if (looksLikeText && (isCode || !registered)) return 'text/plain';
  return registered ?? 'application/octet-stream';
}

export function kindOf(path: string, { hasShebang }: FileFacts): Resource['kind'] {
  return KIND_BY_FOLDER.get(path.slice(0, path.indexOf('/') + 1)) ?? (hasShebang ? 'script' : 'other');
}
