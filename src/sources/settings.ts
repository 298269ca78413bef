import type { SourceSettings } from '../config/schema.js';

/** In what two entries of a config agree. */
export interface Agreement {
  /** The folder, or the repository. */
  location: boolean;
  /** The rules that choose skills and shared files there. */
  skills: boolean;
  /** Both of those, the ref and the credential, so that one source can serve both entries. */
  all: boolean;
  /** The later entry's source can load from this machine's disk. */
  needsNoClone: boolean;
}

const agreeOn = <Settings>(a: Settings, b: Settings, ...keys: (keyof Settings)[]) =>
  keys.every((key) => JSON.stringify(a[key]) === JSON.stringify(b[key]));

/** The source's folder in its repository, or ''. */
export const pathOf = (settings: SourceSettings): string => (settings.kind === 'git' ? settings.path : '');

/** The folder on this machine that holds a source's files. A clone has none, since nothing is checked out. */
export const dirOf = (settings: SourceSettings): string | undefined =>
  settings.kind === 'dir' ? settings.dir : undefined;

/** Tells a source from every other, in any process. */
export function identityOf(settings: SourceSettings): string {
  const where = settings.kind === 'dir' ? [settings.dir] : [settings.git, settings.ref, settings.path];
  return JSON.stringify([settings.id, ...where]);
}

export function compareSettings(earlier: SourceSettings, later: SourceSettings): Agreement {
  const skills =
    pathOf(earlier) === pathOf(later) &&
    agreeOn(earlier, later, 'include', 'exclude', 'share', 'nested', 'lenientNames');
  if (later.kind === 'dir') {
    const location = earlier.kind === 'dir' && earlier.dir === later.dir;
    return { location, skills, all: location && skills, needsNoClone: true };
  }
  if (earlier.kind === 'dir') return { location: false, skills, all: false, needsNoClone: false };
  const needsNoClone = agreeOn(earlier, later, 'git', 'ref');
  const all = needsNoClone && skills && agreeOn(earlier, later, 'tokenEnv', 'tokenFile');
  return { location: earlier.git === later.git, skills, all, needsNoClone };
}
