import type { Diagnostic } from '../contract/api.js';
import { fileWithin } from './files/file-within.js';
import { placed, warning } from './finding.js';
import { LIMITS } from './limits.js';
import { unusableManifest, type ManifestKind, type ManifestReading } from './plugins/manifest.js';
import { parseInTurn } from './parsing.js';
import { ancestorsOf, baseName, joinPath, UnreadableError, type Tree, type TreeEntry } from './tree.js';

/** Where two of these disagree, the earlier wins. */
const MANIFEST_FILES: [string, ManifestKind][] = [
  ['.claude-plugin/plugin.json', 'plugin'],
  ['.codex-plugin/plugin.json', 'plugin'],
  ['.cursor-plugin/plugin.json', 'plugin'],
  ['.claude-plugin/marketplace.json', 'marketplace'],
  ['.agents/plugins/marketplace.json', 'marketplace'],
  ['.cursor-plugin/marketplace.json', 'marketplace'],
];
const MANIFEST_FOLDERS = new Set(MANIFEST_FILES.map(([file]) => file.split('/')[0]));

export interface Manifest extends ManifestReading {
  /** Relative to the source. */
  path: string;
  /** Set if an equal stamp proves that the file is as it was. */
  stamp?: string;
}

interface Place {
  source: string;
  shown: string;
  real: string;
}

export function isManifestPath(path: string): boolean {
  return MANIFEST_FILES.some(([file]) => path === file || path.endsWith(`/${file}`));
}

export function mayHoldManifests(entries: readonly TreeEntry[]): boolean {
  return entries.some(({ name }) => name[0] === '.' && MANIFEST_FOLDERS.has(name));
}

async function readManifest(
  tree: Tree,
  { source, shown, real }: Place,
  [name, kind]: [string, ManifestKind],
  known: readonly Manifest[],
): Promise<Manifest | undefined> {
  const path = joinPath(shown, name);
  const unusable = (why: string) => ({ path, ...unusableManifest(kind, shown, why) });
  try {
    const file = await fileWithin(tree, real, name);
    if (file === 'absent') return undefined;
    if (file === 'barred') return unusable('is a link out of its plugin, or no file. Replace it with the file itself');
    if (file.size > LIMITS.manifestBytes) return unusable('is over the limit of 1 MiB. Shorten it');
    const same = known.find((manifest) => manifest.path === path && manifest.stamp === file.stamp);
    if (same) return same;
    const reading = await parseInTurn(source, 'manifest', await file.read(), kind, shown);
    return { path, ...reading, stamp: file.settled ? file.stamp : undefined };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return unusable("cannot be read. Give the server's user permission to read it");
  }
}

/** The manifests and marketplaces of one folder. One of `known` that is unchanged comes back as the same object. */
export async function readManifests(tree: Tree, place: Place, known: readonly Manifest[] = []): Promise<Manifest[]> {
  const manifests = await Promise.all(MANIFEST_FILES.map((file) => readManifest(tree, place, file, known)));
  return manifests.filter((manifest) => manifest !== undefined);
}

/** Its path ends in the manifest's own folder, which no rule for some skills only can match. */
export function aboutManifest({ path }: Manifest): { path: string; file: string } {
  return { path: ancestorsOf(path).at(-1)!, file: baseName(path) };
}

export function manifestDiagnostics(manifest: Manifest, source: string): Diagnostic[] {
  if (!manifest.fault) return [];
  const { path, file } = aboutManifest(manifest);
  const { why, line } = manifest.fault;
  const message = `${file} ${why}. No skill is lost, but the names of plugins may differ until it is mended.`;
  return placed([warning('manifest-invalid', message, { file, ...(line && { line }) })], { source, path });
}
