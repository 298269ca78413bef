import MarkdownIt from 'markdown-it';

export interface MarkdownLink {
  /** As written, less Markdown's own escapes. */
  target: string;
  /** Counted from 0. */
  line: number;
}

export interface MarkdownSummary {
  /** Links and images, without those inside code. */
  links: MarkdownLink[];
  /** The text outside headings, comments and code. */
  prose: string;
  /** Whether it has a numbered list, a table, code or a link. */
  hasSpecifics: boolean;
}

const SPECIFICS = new Set(['ordered_list_open', 'table_open', 'fence', 'code_block', 'code_inline', 'link_open']);

const MAX_TOKENS = 200_000;

const parser = new MarkdownIt({ html: true });
parser.normalizeLink = (url) => url;

// The library gives lines to blocks only, so each token of a paragraph notes where the parser stood.
const offsets = new WeakMap<object, number>();
parser.inline.State = class extends parser.inline.State {
  override push(type: string, tag: string, nesting: -1 | 0 | 1) {
    const token = super.push(type, tag, nesting);
    if (type === 'link_open' || type === 'image') offsets.set(token, this.pos);
    return token;
  }
};

// Short rows are padded with empty cells, so a megabyte of tables could fill gigabytes. Past the limit, a table is read as text.
const tableRule = new MarkdownIt('zero').enable('table').block.ruler.getRules('paragraph')[0]!;
parser.block.ruler.at('table', (state, ...lines) => state.tokens.length < MAX_TOKENS && tableRule(state, ...lines), {
  alt: ['paragraph', 'reference'],
});

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function summarizeMarkdown(markdown: string): MarkdownSummary {
  const outline: MarkdownSummary = { links: [], prose: '', hasSpecifics: false };
  let line = 0;
  let isHeading = false;
  for (const block of parser.parse(markdown, {})) {
    line = block.map?.[0] ?? line;
    if (block.type !== 'inline') isHeading = block.type === 'heading_open';
    if (block.type === 'html_block' && !block.content.trimStart().startsWith('<!--')) outline.prose += block.content;
    outline.hasSpecifics ||= SPECIFICS.has(block.type);

    let counted = 0;
    for (const token of block.children ?? []) {
      outline.hasSpecifics ||= SPECIFICS.has(token.type);
      if (token.type === 'text' && !isHeading) outline.prose += `${token.content} `;
      const offset = offsets.get(token);
      if (offset === undefined) continue;
      line += countLineEnds(block.content.slice(counted, offset));
      counted = offset;
      outline.links.push({ target: String(token.attrGet('href') ?? token.attrGet('src')), line });
    }
  }
  return outline;
}
