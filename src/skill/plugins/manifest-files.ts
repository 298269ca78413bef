import type { Diagnostic } from '../../contract/api.js';
import { fileWithin } from '../files/file-within.js';
import { placed, warning } from '../finding.js';
import { LIMITS } from '../limits.js';
import type { Parser } from '../discovery/parser.js';
import { unusableManifest, type ManifestKind, type ManifestReading } from './manifest.js';
import { parentOf, baseName, joinPath, UnreadableError, type Tree, type TreeEntry } from '../tree.js';

/** Where two of these disagree, the earlier wins. */
const MANIFEST_FILES: [string, ManifestKind][] = [
  ['.claude-plugin/plugin.json', 'plugin'],
  ['.codex-plugin/plugin.json', 'plugin'],
  ['.cursor-plugin/plugin.json', 'plugin'],
  ['plugin.json', 'standard'],
  ['.github/plugin/plugin.json', 'plugin'],
  ['.claude-plugin/marketplace.json', 'marketplace'],
  ['.agents/plugins/marketplace.json', 'marketplace'],
  ['.cursor-plugin/marketplace.json', 'marketplace'],
  ['.github/plugin/marketplace.json', 'marketplace'],
];
const firstNameOf = (path: string) => path.split('/')[0]!;
const FIRST_NAMES = new Set(MANIFEST_FILES.map(([file]) => firstNameOf(file)));

export interface Manifest extends ManifestReading {
  /** Relative to the source. */
  path: string;
  /** How many bytes were parsed. */
  size: number;
  /** Set if an equal stamp proves that the file is as it was. */
  stamp?: string;
}

interface ManifestFolder {
  tree: Tree;
  parser: Parser;
  /** Counts towards the source's limits, and throws past them. */
  usage: { add(what: 'manifestBytes', bytes: number): void; addDeclarations(manifest: Manifest): void };
  /** The folder, by its paths in the source and in the tree. */
  shown: string;
  real: string;
  /** What the last scan read there. */
  known: readonly Manifest[];
}

const endsIn = (path: string, file: string) => path === file || path.endsWith(`/${file}`);

/** Whether a file at this path may be a manifest. */
export function isManifestPath(path: string): boolean {
  return MANIFEST_FILES.some(([file]) => endsIn(path, file));
}

export function mayHoldManifests(entries: readonly TreeEntry[]): boolean {
  return entries.some(({ name }) => FIRST_NAMES.has(name));
}

async function readManifest(name: string, kind: ManifestKind, reading: ManifestFolder): Promise<Manifest | undefined> {
  const { tree, parser, usage, shown, real, known } = reading;
  const path = joinPath(shown, name);
  const unusable = (why: string) => ({ path, size: 0, ...unusableManifest(kind, shown, why) });
  try {
    const file = await fileWithin(tree, real, name);
    if (file === 'absent') return undefined;
    if (file === 'barred') return unusable('is a link out of its plugin, or no file. Replace it with the file itself');
    if (file.size > LIMITS.manifestBytes) return unusable('is over the limit of 1 MiB. Shorten it');
    usage.add('manifestBytes', file.size);
    const manifest = known.find((each) => each.path === path && each.stamp === file.stamp) ?? {
      ...(await parser.parse('manifest', await file.read(), kind, shown)),
      path,
      size: file.size,
      stamp: file.settled ? file.stamp : undefined,
    };
    usage.addDeclarations(manifest);
    return manifest;
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return unusable("cannot be read. Give the server's user permission to read it");
  }
}

/** The manifests and marketplaces of a folder with these entries. A known one that is unchanged comes back as the same object. */
export async function readManifests(entries: readonly TreeEntry[], reading: ManifestFolder): Promise<Manifest[]> {
  const has = (wanted: string) => entries.some(({ name }) => name === wanted);
  // The plugin.json in a host's own folder belongs to a folder above.
  const isInHostFolder = MANIFEST_FILES.some(
    ([file, kind]) => kind === 'plugin' && endsIn(joinPath(reading.shown, 'plugin.json'), file),
  );
  if (isInHostFolder) return [];
  const manifests: Manifest[] = [];
  for (const [file, kind] of MANIFEST_FILES) {
    const manifest = has(firstNameOf(file)) && (await readManifest(file, kind, reading));
    if (!manifest) continue;
    const isUnrelated = manifest.mayBeUnrelated && !has('skills');
    manifests.push(isUnrelated ? { path: manifest.path, size: manifest.size, declarations: [] } : manifest);
  }
  return manifests;
}

/** Where a diagnostic about a manifest stands. No skill has such a name, so no rule for some skills only matches it. */
export function aboutManifest({ path }: Manifest): { path: string; file?: string } {
  const folder = parentOf(path);
  return baseName(folder)[0] === '.' ? { path: folder, file: baseName(path) } : { path };
}

export function manifestDiagnostics(manifest: Manifest, source: string): Diagnostic[] {
  if (!manifest.fault) return [];
  const { path, file } = aboutManifest(manifest);
  const { message, line } = manifest.fault;
  const position = { ...(file && { file }), ...(line && { line }) };
  return placed([warning('manifest-invalid', `${baseName(manifest.path)} ${message}.`, position)], { source, path });
}
