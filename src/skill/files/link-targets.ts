import { isMountFolder, isWithheld } from '../../contract/withheld.js';

/** The path by which a mounted ConfigMap shows one of its real files. */
export function unmounted(path: string): string {
  return path.includes('..') ? path.replace(/(?<=^|\/)\.\.[^/]+\//g, '') : path;
}

/** Whether a link may lead to this path inside its own skill. */
export function isLinkable(path: string): boolean {
  const parts = path === '' ? [] : path.split('/');
  return parts.every((name, index) => !isWithheld(name) || (isMountFolder(name) && index < parts.length - 1));
}
