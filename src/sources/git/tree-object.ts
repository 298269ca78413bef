import { CatalogError } from '../../contract/errors.js';
import { MIB, SourceLimitError } from '../../skill/limits.js';
import type { TreeEntry } from '../../skill/tree.js';

export type GitEntry = TreeEntry & { id: string };
export type Entries = Map<string, GitEntry>;

/** About 200,000 entries. */
const MAX_TREE_BYTES = 8 * MIB;

const KIND_BY_MODE: Record<string, TreeEntry['kind']> = {
  '40000': 'folder',
  '040000': 'folder',
  '120000': 'link',
  '160000': 'submodule',
};

/** Reads a tree object, which is a run of `<mode> <name>\0<id>`, with the id in binary. */
export function parseTree(bytes: Buffer, idBytes: number): Entries {
  if (bytes.length > MAX_TREE_BYTES)
    throw new SourceLimitError('The list of one folder is over the limit of 8 MiB in git. Split that folder.');
  const entries: Entries = new Map();
  for (let at = 0; at < bytes.length;) {
    const space = bytes.indexOf(0x20, at);
    const nul = bytes.indexOf(0, space);
    if (space === -1 || nul === -1) throw new CatalogError('unavailable', 'The repository holds a malformed tree.');
    const name = bytes.toString('utf8', space + 1, nul);
    const kind = KIND_BY_MODE[bytes.toString('latin1', at, space)] ?? 'file';
    at = nul + 1 + idBytes;
    entries.set(name, { name, kind, id: bytes.toString('hex', nul + 1, at) });
  }
  return entries;
}
