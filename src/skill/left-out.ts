import { quoted, warning, type Finding } from './finding.js';
import type { FoundSkill } from './inspect.js';
import type { FileListing } from './list-files.js';
import { holdsFrontmatter, throughFrontmatter } from './skill-file.js';
import { baseName, folderOf, joinPath, type TreeFile } from './tree.js';

const NEAR_SKILL_FILE = /^\s*skills?\s*(\.(md|markdown|mdown|mdx|txt|rtf)\s*){1,2}$/i;
// A page about skills is far more common than a skill in a file of this name.
const LIKELY_A_PAGE = /^[Ss]kills\./;
/** Nobody means these to be served. */
const LITTER = /^\.(DS_Store|_.*|.*\.sw[op]|(claude|codex|cursor)-plugin|.*_cache|venv|idea)$/;
const SECRETS = /^\.env($|\.)/;
const MAX_NAMED = 20;

/** `file` is a SKILL.md further down in a skill. */
export function nestedSkill(file: string): Finding {
  const message = `${quoted(file)} lies inside another skill, so it is one of that skill's files and no skill itself. To serve it too, set nested on the source (--nested), or move it out.`;
  return { level: 'info', code: 'nested-skill', message, file };
}

export function isNearSkillFileName(name: string): boolean {
  return NEAR_SKILL_FILE.test(name);
}

export async function nearSkillFile(name: string, open: () => Promise<TreeFile>): Promise<Finding | undefined> {
  if (LIKELY_A_PAGE.test(name)) {
    const file = await open();
    const start = await file.read(holdsFrontmatter);
    if (!/^name:/m.test(throughFrontmatter(start)?.toString() ?? '')) return undefined;
  }
  const message = `${quoted(name)} does not make its folder a skill. If it is meant to, rename it to SKILL.md.`;
  return warning('file-name-near', message, { file: name });
}

function withheldFile(file: string, skill: FoundSkill): Finding {
  const pattern = quoted(joinPath(folderOf(skill.path), file));
  const message = `${quoted(file)} is not served, as dot names often hold secrets. If agents need it, add ${pattern} to the source's share setting (--share), or rename it.`;
  return { level: 'info', code: 'file-withheld', message, file };
}

/** Callers are not told where secrets lie, so only an author's own check reports these. */
export function withheldSecrets({ withheld }: FileListing, skill: FoundSkill): Finding[] {
  return withheld.filter((file) => SECRETS.test(baseName(file))).map((file) => withheldFile(file, skill));
}

/** The dot names that an author may miss among a skill's files. */
export function leftOutOf({ withheld }: FileListing, skill: FoundSkill): Finding[] {
  const named = withheld.filter((file) => !SECRETS.test(baseName(file)) && !LITTER.test(baseName(file)));
  return named.slice(0, MAX_NAMED).map((file) => withheldFile(file, skill));
}
