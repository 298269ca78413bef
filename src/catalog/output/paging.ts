import { CatalogError } from '../../contract/errors.js';
import { MAX_PAGE } from '../../contract/requests.js';

export interface PageRequest {
  limit?: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  total: number;
  nextCursor: string | undefined;
}

const CURSOR_MARK = 'after:';

const encodeCursor = (key: string) => Buffer.from(CURSOR_MARK + key).toString('base64url');

function decodeCursor(cursor: string): string {
  const key = Buffer.from(cursor, 'base64url').toString().slice(CURSOR_MARK.length);
  if (encodeCursor(key) !== cursor)
    throw new CatalogError('invalid_request', 'cursor: is not one that this service handed out');
  return key;
}

/**
 * One page of items that are sorted by `keyOf` with `<`. A cursor holds the last key and no position,
 * so it stays right through reloads and on any replica.
 */
export function pageOf<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  { limit = MAX_PAGE, cursor }: PageRequest,
): Page<Item> {
  let start = 0;
  if (cursor !== undefined) {
    const after = decodeCursor(cursor);
    for (let end = items.length; start < end;) {
      const middle = (start + end) >>> 1;
      if (keyOf(items[middle]!) <= after) start = middle + 1;
      else end = middle;
    }
  }
  const page = items.slice(start, start + limit);
  return {
    items: page,
    total: items.length,
    nextCursor: start + limit < items.length ? encodeCursor(keyOf(page.at(-1)!)) : undefined,
  };
}
