import { existsSync } from 'node:fs';
import { readPageAddress, type GitAddress } from './page-address.js';
import { withHome } from './values.js';

export function isGitUrl(text: string): boolean {
  return /^(https?|ssh|git|file):\/\/|^[\w.-]+@[\w.-]+:/.test(text);
}

export function repositoryName(url: string): string {
  const parts = url.split(/[/:\\]/).filter((part) => part !== '' && part !== '.git');
  return (parts.at(-1) ?? '').replace(/\.git$/, '');
}

/** Takes apart `URL#ref`, or the address of a repository's web page. `knownRef` says where a page's ref ends. */
export function readGitAddress(written: string, knownRef?: string): GitAddress {
  // A folder's name may hold "#", and so may a password that was not encoded, which must never be shown as a ref.
  if (existsSync(written.replace(/^file:\/\//, '')) || /:\/\/[^/]*#[^/]*@[^/]*\//.test(written))
    return { git: written };
  const [git = '', ...fragment] = written.split('#');
  const ref = fragment.join('#') || undefined;
  return readPageAddress(git, knownRef ?? ref) ?? { git: withHome(git), ref };
}
