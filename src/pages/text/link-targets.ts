import { unescape } from 'node:querystring';
import { isName, isResourcePath, SKILL_FILE } from '../../contract/names.js';
import type { Scope, SkillRef } from '../../contract/scope.js';
import { resourceUrl } from '../../contract/urls.js';
import { ancestorsOf, pathWithin } from '../../skill/tree.js';
import { parentFolderOf, SkillTree } from '../../tools/layout.js';
import { climbs, readLink } from '../../tools/links.js';
import { PageUrls } from '../urls.js';
import { idOfAnchor } from './headings.js';

/** Another skill of the same source that this caller may see, and the scope in which its name leads to it. */
export interface LinkedSkill {
  name: string;
  scope: Scope;
}

/** What the links in a skill's text are relative to. */
export interface LinkContext {
  base: string;
  scope: Scope;
  skill: SkillRef & { path: string; pluginPath?: string };
  revision: string;
  /** The file that holds the text. */
  file: string;
  mediaTypes: ReadonlyMap<string, string>;
  /** By folder. */
  neighbours: ReadonlyMap<string, LinkedSkill>;
}

export type PageTarget =
  | { kind: 'outside' | 'inside'; url: string }
  | { kind: 'file'; url: string; imageUrl: string | undefined }
  | { kind: 'missing' };

const OUTSIDE = /^(https?:\/\/|mailto:|\/\/)/i;
const SCHEME = /^[a-z][a-z0-9+.-]*:/i;
const IN_SIBLING = /^\.\.\/([^/]+)\/?(.*)$/s;
// Repositories that were flattened for publishing still link to where their skills used to lie.
const SKILL_ELSEWHERE = /^\.\.\/(?:.*\/)?([^/]+)\/SKILL\.md$/s;
const ESCAPED_BRACE = /%7[BD]/g;
const inside = (url: string): PageTarget => ({ kind: 'inside', url });

export function isAllowedLink(href: string): boolean {
  return OUTSIDE.test(href) || !SCHEME.test(href);
}

function fragmentOf(anchor: string | undefined): string {
  if (!anchor) return '';
  return `#${/^L\d+/.exec(anchor)?.[0] ?? encodeURIComponent(idOfAnchor(unescape(anchor)).toWellFormed())}`;
}

function pageIn(urls: PageUrls, name: string, file: string, query?: { revision: string }): string {
  return file === '' || file === SKILL_FILE ? urls.skill(name, query) : urls.file(name, file, query);
}

/** Says where a link leads on this service, by the rules of the agents' read tool. */
export class LinkResolver {
  readonly #urls: PageUrls;
  readonly #layout: SkillTree;

  constructor(private readonly context: LinkContext) {
    const { base, scope, skill, mediaTypes } = context;
    this.#urls = new PageUrls(base, scope);
    this.#layout = new SkillTree({
      ...skill,
      instructions: '',
      resources: [...mediaTypes.keys()].map((path) => ({ path })),
    });
  }

  /** `href` may be percent-encoded, as Markdown has it. */
  resolve(href: string): PageTarget {
    if (OUTSIDE.test(href)) return { kind: 'outside', url: href };
    const [, written = '', anchor] = /^([^?#]*)[^#]*(?:#(.*))?$/s.exec(href)!;
    const fragment = fragmentOf(anchor);
    if (written === '') return inside(fragment || '#');
    if (written.startsWith('/')) return { kind: 'missing' };

    const [whole, withoutAnchor] = [this.#targetsOf(href), this.#targetsOf(written)];
    // A file's name can hold a "#".
    const own = this.#inThisSkill(withoutAnchor, fragment) ?? this.#inThisSkill(whole, '');
    const url = own ? undefined : this.#inOtherSkill(withoutAnchor[0]!);
    return own ?? (url === undefined ? { kind: 'missing' } : inside(url + fragment));
  }

  /** From the file's own folder first. Authors also write paths from the skill's folder in any file. */
  #targetsOf(written: string): string[] {
    const link = readLink(written.replace(ESCAPED_BRACE, decodeURIComponent));
    const starts = link.paths.some(climbs)
      ? [parentFolderOf(this.context.file)]
      : [parentFolderOf(this.context.file), ''];
    return starts.flatMap((from) => this.#layout.targetsOf(link, from).toReversed());
  }

  #inThisSkill(targets: string[], fragment: string): PageTarget | undefined {
    const { base, skill, revision, mediaTypes, file } = this.context;
    const path = targets.map((target) => this.#layout.listedAt(target)).find((listed) => listed !== undefined);
    if (path === undefined) return undefined;
    if (path === file) return inside(fragment || '#');
    const mediaType = mediaTypes.get(path);
    if (!mediaType) return inside(`${this.#urls.skill(skill.name, { revision })}#files`);
    return {
      kind: 'file',
      url: pageIn(this.#urls, skill.name, path, { revision }) + fragment,
      imageUrl: mediaType.startsWith('image/')
        ? resourceUrl(base, skill.name, path, { source: skill.source, revision })
        : undefined,
    };
  }

  #inOtherSkill(target: string): string | undefined {
    const { skill, neighbours } = this.context;
    const path = climbs(target) && isResourcePath(target.replace(/^(\.\.\/)+/, '')) && this.#layout.inSource(target);
    const folder = path && [...ancestorsOf(path), path].findLast((each) => neighbours.has(each));
    if (path && folder) {
      const { name, scope } = neighbours.get(folder)!;
      return pageIn(this.#urls.within(scope), name, pathWithin(folder, path)!);
    }
    // Linked whether or not it exists, so that the page says nothing of skills that the caller may not see.
    const [, name = '', file = ''] = SKILL_ELSEWHERE.exec(target) ?? IN_SIBLING.exec(target) ?? [];
    if (!isName(name) || (file !== '' && !isResourcePath(file))) return undefined;
    return pageIn(this.#urls, skill.plugin === undefined ? name : `${skill.plugin}:${name}`, file);
  }
}
