import { indentOf, KEY, valueFault, type YamlFault } from './yaml-value-faults.js';

type Advice = Omit<YamlFault, 'line'>;

interface Indentation {
  indent: number;
  kind: 'key' | 'item';
}

const ITEM = /^-(?:[ \t]+|$)/;
const ANCHOR_OR_TAG = /^(?:[&!]\S*(?:[ \t]+|$))*/;

/** Faults that a line shows wherever it stands. */
const IN_ANY_LINE: [RegExp, Advice][] = [
  [
    /^(<{7}|={7}|>{7})/,
    { cause: 'a merge conflict is left here', fix: 'Keep one side, and remove the three markers.' },
  ],
  [/^ *\t/, { cause: 'it is indented with a tab', fix: 'Replace each tab at the start of a line with two spaces.' }],
  [
    // Text pasted from a web page has these, and they look exactly like the spaces that YAML needs.
    /^ *(?:[\w-]+:|-)?[\u00A0\u3000]/,
    {
      cause: 'a space here is not a plain one',
      fix: 'Replace the no-break or full-width space after a key, or in an indent, with a plain one.',
    },
  ],
];

/** Why a line that should be "key: value" is not. The last matches any. */
const IN_PLACE_OF_A_KEY: [RegExp, Advice][] = [
  [/^[\w-]+ ?：/, { cause: 'the colon is a full-width one', fix: 'Replace it with ":" and a space.' }],
  [/^[\w-]+:(?!\/\/)/, { cause: 'no space follows the colon', fix: 'Add one, as in "key: value".' }],
  [/^[\w-]+ *=/, { cause: 'the key is followed by "="', fix: 'Write "key: value".' }],
  [/^[\]}"'][\]}"',\s]*$/, { cause: 'this bracket or quote closes nothing', fix: 'Remove it.' }],
  [/^(-{2,}|[—–]+-*|\.{3})\s*$/, { cause: 'this line does not end the frontmatter', fix: 'Write exactly "---".' }],
  [/^[-*•]/, { cause: 'this is no item of a list', fix: 'Start each item with a hyphen and a space.' }],
  [/^\/\//, { cause: 'this is no comment in YAML', fix: 'Start it with "#".' }],
  [
    /^(name|description|license|compatibility|metadata|[a-z]+(-[a-z]+)+)(\s|$)/,
    { cause: 'the key has no colon', fix: 'Add one, as in "key: value".' },
  ],
  [
    /^/,
    {
      cause: 'the line is not "key: value"',
      fix: 'If it continues the value above, indent it further than that value\'s key. If it belongs to the instructions, close the frontmatter above it with "---".',
    },
  ],
];

const adviceFor = (text: string, known: [RegExp, Advice][]) => known.find(([pattern]) => pattern.test(text))?.[1];

/** The keys and items that are open at a line, from the outermost in. */
class Nesting {
  readonly #levels: Indentation[] = [];
  /** The last key or dash has no value yet. */
  awaitsValue = false;

  get indent(): number {
    return this.#levels.at(-1)?.indent ?? -1;
  }

  /** Opens a key or an item, or says why none can stand here. */
  open(level: Indentation): Advice | undefined {
    const { indent, kind } = level;
    const last = this.#levels.at(-1);
    if (!last && kind === 'item')
      return { cause: 'the fields are written as a list', fix: 'Remove the hyphens and indents before the keys.' };
    // A list may be as far in as its own key.
    const isOwnList = indent === last?.indent && kind === 'item' && last.kind === 'key';
    const isInner = !last || (this.awaitsValue && (indent > last.indent || isOwnList));
    const peer = isInner
      ? this.#levels.length
      : this.#levels.findLastIndex((open) => open.indent === indent && open.kind === kind);
    if (peer === -1) return this.#whyMisplaced(level);
    this.#levels.splice(peer, Infinity, level);
    this.awaitsValue = true;
    return undefined;
  }

  #whyMisplaced({ indent, kind }: Indentation): Advice {
    const peers = this.#levels.filter((open) => open.kind === kind).map((open) => open.indent);
    if (peers.length === 0) {
      const fix = 'Put the list under a key that has no other value or, if this is text, indent it under "key: |".';
      return { cause: 'the item belongs to no list', fix };
    }
    const isAmongOthers = this.#levels.some((open) => open.indent === indent);
    const cause = isAmongOthers
      ? `it stands among ${kind === 'key' ? 'items' : 'keys'}`
      : 'its indent fits no line above it';
    return { cause, fix: `Indent it by ${peers.join(' or ')} spaces, like the ${kind}s above it.` };
  }
}

/** The lines below `line` that belong to its value. A closing bracket may stand as far out as the key. */
function linesUnder(lines: string[], line: number, indent: number, value: string): string[] {
  const belongs = (text: string) =>
    text.trim() === '' || indentOf(text) > indent || (/^[[{]/.test(value) && /^\s*[\]}#]/.test(text));
  let end = line + 1;
  while (end < lines.length && belongs(lines[end]!)) end++;
  return lines.slice(line + 1, end);
}

/**
 * Finds the first mistake in YAML that the parser refused. A parser stops where it cannot go on, which may be
 * lines away from the mistake, and speaks of its grammar. This knows only the YAML that people write by hand.
 */
export function findFault(text: string): YamlFault | undefined {
  const lines = text.split('\n');
  const nesting = new Nesting();
  for (let line = 0; line < lines.length; line++) {
    const whole = lines[line]!;
    if (/^[ \t]*(#|$)/.test(whole)) continue;
    const obvious = adviceFor(whole, IN_ANY_LINE);
    if (obvious) return { line, ...obvious };
    if (/^ *[?:](\s|$)|^%/.test(whole)) return undefined;
    if (nesting.indent === -1 && whole[0] === ' ' && lines.some((other) => /^\w/.test(other)))
      return { line, cause: 'the first key is indented', fix: 'Remove the spaces before it.' };

    let rest = whole.slice(indentOf(whole));
    const holdsValue = nesting.awaitsValue && indentOf(whole) > nesting.indent;
    if (!holdsValue && !ITEM.test(rest) && !KEY.test(rest)) return { line, ...adviceFor(rest, IN_PLACE_OF_A_KEY)! };
    for (let kind: Indentation['kind'] = 'item'; kind === 'item';) {
      kind = ITEM.test(rest) ? 'item' : 'key';
      const [mark] = (kind === 'item' ? ITEM : KEY).exec(rest) ?? [];
      const misplaced = mark && nesting.open({ indent: whole.length - rest.length, kind });
      if (misplaced) return { line, ...misplaced };
      rest = rest.slice(mark?.length);
    }

    const value = rest.replace(ANCHOR_OR_TAG, '');
    if (value === '' || value[0] === '#') continue;
    const under = linesUnder(lines, line, nesting.indent, value);
    const fault = valueFault([value, ...under]);
    // A line that was meant as the first key of a map reads as the start of a text.
    if (fault?.line && holdsValue && rest === whole.trimStart() && /^[\w-]+[:：=]|^-\S/.test(value))
      return { line, ...adviceFor(value, IN_PLACE_OF_A_KEY)! };
    if (fault) return { ...fault, line: line + fault.line };
    nesting.awaitsValue = false;
    line += under.length;
  }
  return undefined;
}
