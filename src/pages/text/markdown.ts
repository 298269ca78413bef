import MarkdownIt, { type Env, type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import { escapeXml } from '../../contract/prompts.js';
import { revealInvisible } from '../../inventory/invisible.js';
import { MIB } from '../../skill/limits.js';
import type { Formatted } from '../model/text.js';
import { contentsOf, idOfAnchor, placeHeadings, plainText } from './headings.js';
import { highlighted } from './highlight.js';
import { isAllowedLink, LinkResolver, type LinkContext, type PageTarget } from './link-targets.js';

const MAX_HTML_LENGTH = 4 * MIB;
const MAX_TOKENS = 200_000;
const CONTENTS_FROM = { characters: 2500, headings: 4 };
const HTML_ANCHOR = /<a (?:id|name)=["']([^"'<>\s]+)["']/g;

// CommonMark alone leaves **注意：**文字 as asterisks, since no space follows the punctuation.
const markdown = MarkdownIt({ html: false }).use(cjkFriendly);
markdown.validateLink = isAllowedLink;
// What scrolls sideways has to be within reach of the keyboard.
function codeBlock(tokens: Token[], index: number): string {
  const { content, info } = tokens[index]!;
  const html = highlighted(content, info.trim().split(/\s/, 1)[0]!) ?? escapeXml(content);
  return `<pre tabindex="0"><code>${html}</code></pre>\n`;
}
// Raw HTML stays text, but the links that lead to its anchors should still arrive.
function textWithAnchors(tokens: Token[], index: number): string {
  const { content } = tokens[index]!;
  const anchors = [...content.matchAll(HTML_ANCHOR)].map(([, name]) => `<a id="${escapeXml(idOfAnchor(name!))}"></a>`);
  return anchors.join('') + escapeXml(content);
}
Object.assign(markdown.renderer.rules, {
  text: textWithAnchors,
  fence: codeBlock,
  code_block: codeBlock,
  table_open: () => '<div class="scrolls" tabindex="0"><table>\n',
  table_close: () => '</table></div>\n',
});

/** Short rows are padded with empty cells, so 128 KiB of tables would fill gigabytes before parsing ended. */
function spendToken(env: Env): void {
  env.spent = Number(env.spent ?? 0) + 1;
  if (Number(env.spent) > MAX_TOKENS) throw new RangeError('The text has too many elements.');
}

markdown.block.State = class extends markdown.block.State {
  override push(type: string, tag: string, nesting: Token['nesting']) {
    spendToken(this.env);
    return super.push(type, tag, nesting);
  }
};
markdown.inline.State = class extends markdown.inline.State {
  override push(type: string, tag: string, nesting: Token['nesting']) {
    spendToken(this.env);
    return super.push(type, tag, nesting);
  }
};

function openingTag(target: PageTarget, href: string): string {
  if (target.kind === 'missing') return `<a class="missing" title="Not a file of this skill: ${escapeXml(href)}">`;
  const outside = target.kind === 'outside' ? ' class="outside" rel="noreferrer nofollow"' : '';
  return `<a href="${escapeXml(target.url)}"${outside}>`;
}

/** Only the skill's own images load. Any other would tell its host who is reading, so it becomes a link. */
function imageTag(target: PageTarget, source: string, alt: string, isInLink: boolean): string {
  if (target.kind === 'file' && target.imageUrl)
    return `<img src="${escapeXml(target.imageUrl)}" alt="${escapeXml(alt)}" loading="lazy">`;
  const label = escapeXml(alt ? `[image: ${alt}]` : '[image]');
  return isInLink ? label : `${openingTag(target, source)}${label}</a>`;
}

/** The HTML for a token that leads somewhere. Most skills name their files as code, so that leads to them too. */
function linked(token: Token, links: LinkResolver, isInLink: boolean): string | undefined {
  const href = String(token.attrGet('href') ?? token.attrGet('src') ?? token.content);
  if (token.type === 'link_open') return openingTag(links.resolve(href), href);
  if (token.type === 'image') return imageTag(links.resolve(href), href, plainText(token.children), isInLink);
  const target = token.type === 'code_inline' && !isInLink && links.resolve(href);
  return target && target.kind === 'file'
    ? `${openingTag(target, href)}<code>${escapeXml(href)}</code></a>`
    : undefined;
}

function placeLinks(tokens: Token[], links: LinkResolver): void {
  let isInLink = false;
  for (const token of tokens) {
    const html = linked(token, links, isInLink);
    if (token.type === 'link_open' || token.type === 'link_close') isInLink = token.type === 'link_open';
    if (html !== undefined) Object.assign(token, { type: 'html_inline', content: html });
  }
}

function withinLimit(html: string): string {
  if (html.length > MAX_HTML_LENGTH) throw new RangeError('The HTML is too long.');
  return html;
}

/** Throws a `RangeError` if there would be too much HTML. */
export function renderMarkdown(text: string, context: LinkContext): Formatted {
  const tokens = markdown.parse(text, {});
  const links = new LinkResolver(context);
  const chapters = placeHeadings(tokens);
  for (const token of tokens) {
    placeLinks(token.children ?? [], links);
    // A cell's alignment comes as a style attribute, which the page's policy forbids.
    const style = token.attrGet('style');
    if (style) token.attrs = [['class', String(style).replace('text-align:', 'align-')]];
  }
  const isLong = text.length >= CONTENTS_FROM.characters && chapters.length >= CONTENTS_FROM.headings;
  return {
    // Checked before the search as well, which would join the string's parts in one allocation of any size.
    html: withinLimit(revealInvisible(withinLimit(markdown.renderer.render(tokens, markdown.options, {})), escapeXml)),
    contents: isLong ? contentsOf(chapters) : [],
  };
}
