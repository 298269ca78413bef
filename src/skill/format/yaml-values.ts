import { isAlias, isMap, isScalar, isSeq, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { quoted } from '../finding.js';
import { LIMITS } from '../limits.js';
import { tooDeep, YamlProblem } from './yaml-syntax.js';

const TEXT_FIELDS = new Set(['name', 'description', 'license', 'compatibility']);
const NODE_WEIGHT = 8;

/** Where a value stands decides whether a scalar is kept as the text that was written. */
type ValueRole = 'root' | 'text-field' | 'metadata' | 'metadata-value' | 'elsewhere';

function positionOf(key: string, parent: ValueRole): ValueRole {
  if (parent === 'metadata') return 'metadata-value';
  if (parent !== 'root') return 'elsewhere';
  if (key === 'metadata') return 'metadata';
  return TEXT_FIELDS.has(key) ? 'text-field' : 'elsewhere';
}

function scalarValue({ value, source = '' }: Scalar, position: ValueRole): unknown {
  if (position === 'metadata-value' || (position === 'text-field' && value !== null)) return source;
  return typeof value === 'number' && String(value) !== source ? source : value;
}

/** Turns parsed YAML into plain JSON values, in time and memory bounded by the size of the text. */
class ValueReader {
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #targets = new Map<Alias, ParsedNode>();
  #openAliases = 0;
  #aliasedWeight = 0;

  constructor(readonly text: string) {}

  read(node: ParsedNode | null, position: ValueRole, depth: number): unknown {
    if (node === null) return null;
    if (this.#openAliases > 0) this.#weigh(node);
    if (isAlias(node)) return this.#expand(node, position, depth);
    if (node.anchor && this.#openAliases === 0) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) return scalarValue(node, position);
    if (depth > LIMITS.yamlDepth) throw tooDeep(node.range[0]);
    if (isSeq(node)) return node.items.map((item) => this.read(item, 'elsewhere', depth + 1));
    return this.#readMap(node, position, depth);
  }

  #readMap(node: YAMLMap.Parsed, position: ValueRole, depth: number): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    for (const { key, value } of node.items) {
      const read = this.read(key, 'metadata-value', depth + 1);
      const name = typeof read === 'string' ? read : this.text.slice(key.range[0], key.range[1]);
      if (entries.has(name))
        throw new YamlProblem(
          'meaning',
          `the key ${quoted(name)} appears twice`,
          key.range[0],
          'Keep one of the two, and move into it what you need of the other.',
        );
      entries.set(name, this.read(value, positionOf(name, position), depth + 1));
    }
    return Object.fromEntries(entries);
  }

  #expand(alias: Alias.Parsed, position: ValueRole, depth: number): unknown {
    const target = this.#targets.get(alias) ?? this.#anchors.get(alias.source);
    if (!target)
      throw new YamlProblem(
        'meaning',
        `${quoted(`*${alias.source}`)} is an alias with no anchor`,
        alias.range[0],
        'Put a value that starts with * in double quotes.',
      );
    this.#targets.set(alias, target);
    this.#openAliases++;
    const value = this.read(target, position, depth);
    this.#openAliases--;
    return value;
  }

  #weigh(node: ParsedNode): void {
    this.#aliasedWeight += NODE_WEIGHT + (isScalar(node) ? node.source.length : 0);
    if (this.#aliasedWeight > LIMITS.frontmatterBytes) {
      throw new YamlProblem('limit', 'its aliases expand to more than 64 KiB', node.range[0]);
    }
  }
}

/** The fields of a frontmatter. An alias cycle ends at the limit on depth. */
export function readFields(root: ParsedNode | null, text: string): Record<string, unknown> | YamlProblem {
  if (root === null || (isScalar(root) && root.value === null)) return {};
  if (!isMap(root)) return new YamlProblem('meaning', 'it is not a set of "key: value" lines', root.range[0]);
  try {
    return new ValueReader(text).read(root, 'root', 1) as Record<string, unknown>;
  } catch (error) {
    if (error instanceof YamlProblem) return error;
    throw error;
  }
}
