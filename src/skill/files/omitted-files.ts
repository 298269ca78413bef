import { quoted, type Finding } from '../finding.js';
import type { SkillVersion } from '../skill.js';
import type { FileListing } from './list-files.js';
import { baseName, folderOf, joinPath } from '../tree.js';

/** Nobody means these to be served. */
const LITTER = /^\.(DS_Store|_.*|.*\.sw[op]|(claude|codex|cursor)-plugin|.*_cache|venv|idea)$/;
const SECRETS = /^\.env($|\.)/;
const MAX_NAMED = 20;

/** `file` is a SKILL.md further down in a skill. */
export function nestedSkill(file: string): Finding {
  const message = `${quoted(file)} lies inside another skill, so it is one of that skill's files and no skill itself. To serve it too, set nested on the source (--nested), or move it out.`;
  return { level: 'info', code: 'nested-skill', message, file };
}

function withheldFile(file: string, skill: SkillVersion): Finding {
  const pattern = quoted(joinPath(folderOf(skill.path), file));
  const message = `${quoted(file)} is not served, as dot names often hold secrets. If agents need it, add ${pattern} to the source's share setting (--share), or rename it.`;
  return { level: 'info', code: 'file-withheld', message, file };
}

/** `path` is relative to the source. */
export function ignoredByGit(path: string): Finding {
  const message = `${quoted(path)} is not served, as git ignores it. If agents need it, add it to the source's share setting (--share).`;
  return { level: 'info', code: 'file-withheld', message };
}

/** The withheld files that may well be secrets. Only an author's own check reports these, so callers never learn of them. */
export function withheldSecrets({ withheld, ignored }: FileListing, skill: SkillVersion): Finding[] {
  const named = ignored.filter((file) => !LITTER.test(baseName(file))).slice(0, MAX_NAMED);
  return [
    ...withheld.filter((file) => SECRETS.test(baseName(file))).map((file) => withheldFile(file, skill)),
    ...named.map((file) => ({ ...ignoredByGit(joinPath(folderOf(skill.path), file)), file })),
  ];
}

/** The dot names that an author may miss among a skill's files. */
export function leftOutOf({ withheld }: FileListing, skill: SkillVersion): Finding[] {
  const named = withheld.filter((file) => !SECRETS.test(baseName(file)) && !LITTER.test(baseName(file)));
  return named.slice(0, MAX_NAMED).map((file) => withheldFile(file, skill));
}
