import { toName } from '../../contract/names.js';
import { quoted, warning, type Finding } from '../finding.js';
import { LIMITS } from '../limits.js';
import { holdsFrontmatter, throughFrontmatter } from '../format/skill-file.js';
import type { TreeFile } from '../tree.js';

const HAS_WORD = /skill/i;
/** SKILL.md with a mark or another extension, as in `_SKILL.md`, `SKILL.md.bak` and `SKILL.disabled.md`. */
const MARKED = /^[\W_]*skill\s*\.(.*\.)?(md|markdown|mdown|mdx|txt|rtf)([\W_].*)?$/i;
/** Names that a page about skills has as often, such as `skills.md` and `SKILL-old.md`. */
const SUSPECT = /^\s*[Ss]kills?\s*(\.|$)|SKILL(?!.*(template|example|sample|TEMPLATE|EXAMPLE|SAMPLE))/;

export function mayBeNearSkillFile(name: string): boolean {
  return HAS_WORD.test(name);
}

/** Whether a file is most likely a SKILL.md that was misnamed or switched off. Unless its name tells, its start is read. */
export async function isNearSkillFile(
  name: string,
  folderName: string,
  open?: () => Promise<TreeFile>,
): Promise<boolean> {
  if (MARKED.test(name)) return true;
  const file = mayBeNearSkillFile(name) ? await open?.() : undefined;
  if (!file || file.size > LIMITS.skillFileBytes || file.remoteDigest) return false;
  const frontmatter = throughFrontmatter(await file.read(holdsFrontmatter))?.toString('latin1') ?? '';
  const written = /^name:(.*)/m.exec(frontmatter)?.[1];
  return written !== undefined && (SUSPECT.test(name) || toName(written) === toName(folderName));
}

export function nearSkillFile(file: string, blocksSharing: boolean): Finding {
  const sharing = blocksSharing ? ', and nothing in that folder is shared' : '';
  const message = `${quoted(file)} does not make its folder a skill${sharing}. If it is meant to be one, rename it to SKILL.md.`;
  return warning('file-name-near', message, { file });
}
