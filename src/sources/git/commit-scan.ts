import { isUtf8 } from 'node:buffer';
import { compareIds, scanSource, type Scan, type ScanSetup } from '../../skill/discovery/scan.js';
import { ChangedError, UnreadableError } from '../../skill/tree.js';
import type { Clone } from './clone/clone.js';
import { GitTree, type ObjectReader } from './git-tree.js';
import { pointerKeyOf, type Pointer } from './lfs/pointer.js';
import { isServable, pointersIn } from './lfs/skills.js';
import type { LfsFiles } from './lfs/store.js';
import type { Diagnostic } from '../../contract/api.js';
import type { SourceContent } from '../source.js';
import type { GitHistory } from './history/history.js';

export interface CommitScan {
  commit: string;
  /** The source's folder in the repository, with links followed. */
  base: string;
  scan: Scan;
  /** False if the clone has lost some of it. */
  isWhole: boolean;
  /** Which LFS files it withholds. */
  lfs: LfsFiles;
  /** The LFS objects that its skills need. It may name some that only earlier commits did. */
  pointers: Pointer[];
  /** It needed a manifest or a SKILL.md that has yet to be downloaded, and must be made again. */
  lacksDownloads: boolean;
}

interface CommitScanOptions extends ScanSetup {
  signal: AbortSignal;
  path: string;
  previous: CommitScan | undefined;
  /** Gains the blobs that are not UTF-8. Git hands over a whole SKILL.md for its frontmatter, so this costs no read. */
  notUtf8: Set<string>;
}

/** Finds the skills of a commit, with what the cache holds. Undefined if it has no folder at `path`. */
export async function scanCommit(
  clone: Clone,
  commit: string,
  { path, previous: last, notUtf8, ...options }: CommitScanOptions,
): Promise<CommitScan | undefined> {
  const [{ objects }, lfs] = [clone, clone.lfs.files];
  const pointers = new Map<string, Pointer>();
  let [isScanning, isWhole, lacksDownloads] = [true, true, false];
  // A scan takes what has "changed" for deleted. What is unreadable is reported, and a skill keeps its name.
  const asUnreadable = (error: unknown): never => {
    if (!isScanning || !(error instanceof ChangedError)) throw error;
    isWhole = false;
    throw new UnreadableError();
  };
  const reader: ObjectReader = {
    stream: (...args) => objects.stream(...args),
    sizeOf: (id) => objects.sizeOf(id).catch(asUnreadable),
    readTree: (id) => objects.readTree(id).catch(asUnreadable),
    async read(id) {
      const bytes = await objects.read(id).catch(asUnreadable);
      if (isScanning && !isUtf8(bytes)) notUtf8.add(id);
      return bytes;
    },
    onPointer: (pointer) => isScanning && pointers.set(pointerKeyOf(pointer), pointer),
    lfs: {
      ...lfs,
      download(pointer) {
        if (!isScanning) return lfs.download(pointer);
        lacksDownloads = true;
        throw new UnreadableError();
      },
    },
  };
  try {
    const root = await objects.treeOf(commit);
    const target = await new GitTree(reader, root).resolve(path);
    if (target.kind !== 'folder') return undefined;
    const base = target.path;
    // Where files are withheld, a folder's id no longer tells what it serves.
    const previous = last?.base === base && last.lfs.stamp + lfs.stamp === '' ? last : undefined;
    const scan = await scanSource(new GitTree(reader, root, { base }), {
      ...options,
      base,
      previous: previous?.scan,
      compare: compareIds,
    });
    isScanning = false;
    const known = new Set(previous?.scan.skills);
    const changed = scan.skills.filter((skill) => !known.has(skill));
    const inSkills = isWhole ? await pointersIn(changed, clone, `${commit}:${base}`) : [];
    for (const pointer of [...(previous?.pointers ?? []), ...inSkills]) pointers.set(pointerKeyOf(pointer), pointer);
    return { commit, base, scan, isWhole, lfs, pointers: [...pointers.values()].filter(isServable), lacksDownloads };
  } catch (error) {
    throw error instanceof UnreadableError ? objects.lost() : error;
  } finally {
    isScanning = false;
    pointers.clear();
  }
}

export type Scanned = CommitScan & { past: GitHistory };

export function contentOf({ commit, scan, past }: Scanned, lastGood?: SourceContent['lastGood']): SourceContent {
  return {
    skills: scan.skills,
    diagnostics: scan.diagnostics,
    commit,
    openTree: scan.openTree,
    history: past,
    lastGood,
  };
}

function blameCache(diagnostic: Diagnostic): Diagnostic {
  const message = 'The git cache is damaged here. It mends itself as soon as the remote can be reached.';
  return diagnostic.code === 'unreadable' ? { ...diagnostic, message } : diagnostic;
}

/** What can be served of a commit in a damaged clone. */
export function remainsOf(scanned: Scanned): SourceContent {
  const { skills, diagnostics } = scanned.scan;
  const explained = skills.map((skill) => ({ ...skill, diagnostics: skill.diagnostics.map(blameCache) }));
  return { ...contentOf(scanned), skills: explained, diagnostics: diagnostics.map(blameCache) };
}
