import { sha256 } from '../support/files.js';

const CHARACTERS = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };
const unescaped = (html: string) => html.replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => CHARACTERS[name]);

/** What a person reads on a page, on one line. */
export const textOf = (html: string) =>
  unescaped(html.replace(/<style>.*?<\/style>/s, '').replace(/<[^>]*>/g, ' ')).replace(/\s+/g, ' ');

/** The first group of each match, with entities decoded. */
export const allOf = (html: string, pattern: RegExp) => [...html.matchAll(pattern)].map((match) => unescaped(match[1]));

export function linkTo(html: string, label: string) {
  const links = [...html.matchAll(/<a [^>]*?href="([^"]*)"[^>]*>([^<]*)<\/a>/g)];
  const href = links.find((link) => link[2] === label)?.[1];
  return href && unescaped(href);
}

export const cardsOn = (html: string) => allOf(html, /<h2><a [^>]*>([^<]*)</g);
export const commandsOn = (html: string) => allOf(html, /<pre class="command">([^<]*)</g);

export const keyFor = (id: string) => ({ id, sha256: sha256(`key-of-${id}`), groups: [id] });
export const signedInAs = (id: string) => ({ authorization: `Basic ${btoa(`anyone:key-of-${id}`)}` });
