import { posix } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { SKILL_FILE } from '../contract/names.js';

/** A repository, and the ref and folder in it that an address names. */
export interface GitAddress {
  git: string;
  ref?: string;
  path?: string;
}

interface PageAddress {
  repository: string;
  /** For a host that runs the two together, as `<ref>/<path>`. */
  refAndPath?: string;
  ref?: string;
  path?: string;
}

/** Each knows the addresses of one kind of git host, on any domain unless the form is too plain for that. */
const HOSTS: ((url: URL) => PageAddress | undefined)[] = [
  function gitLab({ pathname }) {
    const [, project, refAndPath] = /^(.+?)(?:\.git)?\/-\/(?:tree|blob|commits?|tags)\/(.+)/.exec(pathname) ?? [];
    // Without ".git" GitLab redirects, and a fetch with a token follows no redirect.
    return project ? { repository: `${project}.git`, refAndPath } : undefined;
  },
  function gitHubOrGitea({ pathname }) {
    const page = /^(\/[^/]+\/[^/]+)\/(?:tree|blob|commit|releases\/tag|src\/(?:branch|tag|commit))\/(.+)/;
    const [, repository, refAndPath] = page.exec(pathname) ?? [];
    return repository ? { repository, refAndPath } : undefined;
  },
  function bitbucketCloud({ hostname, pathname }) {
    const [, repository, refAndPath] = /^(\/[^/]+\/[^/]+)\/src\/(.*)/.exec(pathname) ?? [];
    return repository && hostname === 'bitbucket.org' ? { repository, refAndPath } : undefined;
  },
  function bitbucketServer({ pathname, searchParams }) {
    const [, base, project, name, path = ''] =
      /^(.*)\/projects\/([^/]+)\/repos\/([^/]+)\/browse(\/.*)?$/.exec(pathname) ?? [];
    const ref = searchParams.get('at') ?? undefined;
    return name ? { repository: `${base}/scm/${project}/${name}.git`, ref, path: decoded(path) } : undefined;
  },
  function azureDevOps({ pathname, search, searchParams }) {
    if (!search || !/\/_git\/[^/]+\/?$/.test(pathname)) return undefined;
    // "GB" comes before a branch, "GT" before a tag and "GC" before a commit.
    return { repository: pathname, ref: searchParams.get('version')?.slice(2), path: searchParams.get('path') ?? '' };
  },
  function frontPage({ pathname, searchParams }) {
    return searchParams.has('tab') || searchParams.has('ref_type') ? { repository: pathname } : undefined;
  },
];

function splitRef(refAndPath: string, knownRef: string | undefined): { ref: string; path: string } {
  const isKnown = knownRef !== undefined && `${refAndPath}/`.startsWith(`${knownRef}/`);
  const ref = isKnown ? knownRef : refAndPath.split('/', 1)[0]!;
  return { ref, path: refAndPath.slice(ref.length) };
}

/**
 * Reads an address that was copied from a browser, and gives undefined for any other.
 * Such an address does not show where a ref with a slash ends, so that takes `knownRef`.
 */
export function readPageAddress(address: string, knownRef?: string): GitAddress | undefined {
  if (!/^https?:/.test(address) || !URL.canParse(address) || /\.git\/?$/.test(address)) return undefined;
  const url = new URL(address);
  const page = HOSTS.map((read) => read(url)).find(Boolean);
  if (!page) return undefined;
  const { ref, path = '' } = page.refAndPath ? splitRef(decoded(page.refAndPath), knownRef) : page;
  const folder = posix.basename(path) === SKILL_FILE ? posix.dirname(path) : path;
  Object.assign(url, { pathname: page.repository, search: '' });
  return { git: url.href, ref, path: folder.replace(/^\/+|\/+$/g, '') || undefined };
}
