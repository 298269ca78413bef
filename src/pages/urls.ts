import type { Scope } from '../contract/scope.js';
import { encodePath, withQuery } from '../contract/urls.js';

type UrlQuery = Parameters<typeof withQuery>[1];

const PAGE_PATH = /^\/ui(?:$|\/(?!sign))/;
const ANY_ORIGIN = 'http://localhost';

/** The page that `wanted` names, or else the first page. It is never another host's, nor a step of signing out. */
export function wayBack(wanted: string | undefined): string {
  if (!wanted?.startsWith('/ui')) return '/ui';
  const { pathname, search } = new URL(wanted, ANY_ORIGIN);
  return PAGE_PATH.test(pathname) ? pathname + search : '/ui';
}

/** The addresses of the pages. Each stays within the scope. */
export class PageUrls {
  constructor(
    readonly base: string,
    readonly scope: Scope = {},
  ) {}

  within(scope: Scope): PageUrls {
    return new PageUrls(this.base, scope);
  }

  catalog(query?: UrlQuery): string {
    return this.#to('/ui', query);
  }

  collections(): string {
    return `${this.base}/ui/collections`;
  }

  connect(): string {
    return this.#to('/ui/connect');
  }

  problems(query?: UrlQuery): string {
    return this.#to('/ui/problems', query);
  }

  skill(name: string, query?: UrlQuery): string {
    return this.#to(`/ui/skills/${name}`, query);
  }

  file(name: string, path: string, query?: UrlQuery): string {
    return this.#to(`/ui/skills/${name}/files/${encodePath(path)}`, query);
  }

  /** A browser sends its key unasked only to addresses beside or below the one that asked, so this one is at the top. */
  signIn(next: string, insteadOf?: string): string {
    return withQuery(`${this.base}/ui`, { 'sign-in': next, 'instead-of': insteadOf });
  }

  signOut(next: string): string {
    return withQuery(`${this.base}/ui/sign-out`, { next });
  }

  signedOut(next: string): string {
    return withQuery(`${this.base}/ui/signed-out`, { next });
  }

  #to(path: string, query: UrlQuery = {}): string {
    const { source, collection } = this.scope;
    return withQuery(this.base + path, { source, collection, ...query });
  }
}
