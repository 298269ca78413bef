import { sha256 } from '../support/files.js';

const CHARACTERS = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };
const unescaped = (html: string) => html.replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => CHARACTERS[name]);

export const withoutTags = (html: string) => unescaped(html.replace(/<[^>]*>/g, ''));

/** What a person reads on a page, on one line. */
export const textOf = (html: string) =>
  unescaped(
    html
      .replace(/<style>.*?<\/script>/s, '')
      .replaceAll('<wbr/>', '')
      .replace(/<[^>]*>/g, ' '),
  ).replace(/\s+/g, ' ');

/** The first group of each match, with entities decoded. */
export const allOf = (html: string, pattern: RegExp) => [...html.matchAll(pattern)].map((match) => unescaped(match[1]));

export function linkTo(html: string, label: string) {
  const links = [...html.replaceAll('<wbr/>', '').matchAll(/<a [^>]*?href="([^"]*)"[^>]*>([^<]*)<\/a>/g)];
  const href = links.find((link) => link[2] === label)?.[1];
  return href && unescaped(href);
}

export const cardsOn = (html: string) => allOf(html, /<h[23]><a [^>]*>([^<]*)</g);
export const commandsOn = (html: string) => allOf(html, /<pre class="command">([^<]*)</g);

/** The numbered lines of a file or an excerpt. */
export const linesOn = (html: string) =>
  [...html.matchAll(/<a[^>]*>\d+<\/a><(?:span|mark)>([^\n]*)\n</g)].map(([, line]) => withoutTags(line));
/** The cards that say what is amiss with a folder, each as its text. */
export const troublesOn = (html: string) =>
  [...html.matchAll(/<section class="card problem">.*?<\/section>/gs)].map(([card]) => textOf(card).trim());

export const BROWSER = { accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8' };

export const keyFor = (id: string) => ({ id, sha256: sha256(`key-of-${id}`), groups: [id] });
export const signedInAs = (id: string) => ({ authorization: `Basic ${btoa(`anyone:key-of-${id}`)}` });
