import { isName } from '../../contract/names.js';
import { encodePath } from '../../contract/urls.js';

const SKILL_URI = /^skill:\/\/([^/]+)\/([^/]+)(?:\/([^?#]+))?$/;

export interface SkillAddress {
  source: string;
  name: string;
}

export interface Address extends SkillAddress {
  /** Empty for the skill's own folder. */
  path: string;
}

export function uriOf({ source, name }: SkillAddress, path: string): string {
  return `skill://${source}/${name}/${encodePath(path)}`;
}

/** Decodes the path once and resolves nothing in it: it is only ever compared with a skill's list of files. */
export function addressOf(uri: string): Address | undefined {
  const [, source = '', name = '', path = ''] = SKILL_URI.exec(uri) ?? [];
  if (!isName(source) || !isName(name)) return undefined;
  try {
    return { source, name, path: decodeURIComponent(path) };
  } catch {
    return undefined;
  }
}
