import { hasForbiddenCharacter } from './names.js';

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', '__pycache__']);
const PUBLIC_DOT_NAMES = /^\.(gitignore|gitattributes|dockerignore|gitkeep|rels)$|\.(example|template|sample)$/;
// Windows shows the colon of such a name as U+F03A.
const DOWNLOAD_MARK = /[:\uF03A]Zone\.Identifier$/;

/** A folder that is neither searched nor served. */
export function isSkipped(name: string): boolean {
  return SKIPPED_FOLDERS.has(name);
}

/** Kubernetes keeps a mounted ConfigMap's real files in such a folder, and puts links to them beside it. */
export function isMountFolder(name: string): boolean {
  return name.startsWith('..');
}

/** The note that Windows attaches to a download, which becomes a file of its own when it is copied to Linux. */
export function isDownloadMark(name: string): boolean {
  return DOWNLOAD_MARK.test(name);
}

/** A name that a URL or an archive could not carry. Bytes that are not UTF-8 arrive as U+FFFD. */
export function isUnusable(name: string): boolean {
  return name === '' || name === '.' || /[/\uFFFD]/.test(name) || hasForbiddenCharacter(name);
}

/** A name that no setting opens. */
export function isNeverServed(name: string): boolean {
  return isSkipped(name) || isMountFolder(name) || isUnusable(name) || name.toLowerCase() === '.git';
}

/** A name that is withheld unless `share` opens it. */
export function isDotName(name: string): boolean {
  return name[0] === '.' && !PUBLIC_DOT_NAMES.test(name);
}

/** Whether a file or folder of this name is left out of a skill under default settings. */
export function isWithheld(name: string): boolean {
  return isNeverServed(name) || isDotName(name) || isDownloadMark(name);
}

/** The path by which a mounted ConfigMap shows one of its real files. */
export function unmounted(path: string): string {
  return path.includes('..') ? path.replace(/(?<=^|\/)\.\.[^/]+\//g, '') : path;
}

/** Whether a link may lead to this path inside its own skill. */
export function isLinkable(path: string): boolean {
  const parts = path === '' ? [] : path.split('/');
  return parts.every((name, index) => !isWithheld(name) || (isMountFolder(name) && index < parts.length - 1));
}
