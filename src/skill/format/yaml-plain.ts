const ENTRY = /^( {2})?([a-z][\w-]{0,63}):(?: (?:"([^"\\\p{Cc}]*)"|(\p{L}[^\p{Cc}]*)))?$/u;
const MORE_THAN_TEXT = /: | #|[: ]$|^(true|false|null)$/i;

type Fields = Record<string, unknown>;

/**
 * Most frontmatter is only `key: text` lines, some under `metadata:`, and with the full parser a start takes a
 * fifth longer. Undefined for anything else. `lines` has the index of each top-level key's line.
 */
export function readPlainYaml(text: string): { fields: Fields; lines: Map<string, number> } | undefined {
  const fields: Fields = {};
  const lines = new Map<string, number>();
  let inner: Fields | undefined;
  let awaitsInner = false;
  for (const [index, line] of text.split('\n').entries()) {
    if (line === '') continue;
    const [, indent, key, quoted, bare] = ENTRY.exec(line) ?? [];
    const value = quoted ?? bare;
    const map = indent ? inner : fields;
    if (key === undefined || !map || Object.hasOwn(map, key) || MORE_THAN_TEXT.test(bare ?? '')) return undefined;
    if (indent ? value === undefined : awaitsInner) return undefined;
    awaitsInner = value === undefined;
    if (!indent) {
      inner = awaitsInner ? {} : undefined;
      lines.set(key, index);
    }
    map[key] = value ?? inner;
  }
  return awaitsInner ? undefined : { fields, lines };
}
