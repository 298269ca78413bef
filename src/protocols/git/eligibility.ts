import { totalBytes } from '../../catalog/output/archive.js';
import type { ServedEntry } from '../../catalog/entry.js';
import type { SkillHandle } from '../../catalog/handle.js';
import { toName } from '../../contract/names.js';
import { quoted } from '../../skill/finding.js';
import { KIB, MIB } from '../../skill/limits.js';
import type { SkillFile } from '../../skill/files/load.js';

const MAX_SKILL_BYTES = 512 * MIB;
const MAX_NAME_BYTES = 255;
// macOS allows 1,024, and the editor's own folder comes first.
const MAX_PATH_BYTES = 800;
const MAX_ATTRIBUTES_BYTES = 64 * KIB;
const MAX_ATTRIBUTES_LINE = 2047;

const IGNORED_BY_HFS = /[\u200C-\u200F\u202A-\u202E\u206A-\u206F\uFEFF]/g;
// With the short names under which NTFS also knows them.
const GITS_OWN = /^(?:\.git|git~1|\.gitmodules|gitmod~[1-4]|gi7eba~\d)[. ]*(?::|$)/i;
const ATTRIBUTES = /^(?:\.gitattributes|gitatt~[1-4]|gi7d29~\d)$/i;
const UNFIT_FOR_WINDOWS = /[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com[1-9]|lpt\d|conin\$|conout\$) *(?:\.|$)/i;

export interface IneligibleForGit {
  reason: string;
  /** Set if the skill is left out only beside another that goes by this name. */
  nameInEditors?: string;
}

/** A path as the file systems of macOS and Windows compare it. */
export const foldCase = (path: string): string =>
  path.replace(IGNORED_BY_HFS, '').normalize().toUpperCase().toLowerCase();

function faultOfName(name: string, isFolder: boolean): string | undefined {
  const onHfs = name.replace(IGNORED_BY_HFS, '');
  if (GITS_OWN.test(onHfs) || (isFolder && ATTRIBUTES.test(onHfs))) return 'has a name that git keeps for itself';
  if (UNFIT_FOR_WINDOWS.test(name)) return 'has a name that git refuses on Windows';
  return Buffer.byteLength(name) > MAX_NAME_BYTES ? `has a name of over ${MAX_NAME_BYTES} bytes` : undefined;
}

/** Why some platform's git would fail a whole checkout for this path. */
function faultOfPath(path: string): string | undefined {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `is over ${MAX_PATH_BYTES} bytes long`;
  return path
    .split('/')
    .map((name, index, names) => faultOfName(name, index < names.length - 1))
    .find(Boolean);
}

const isAttributes = ({ path }: SkillFile) => ATTRIBUTES.test(path.split('/').at(-1)!.replace(IGNORED_BY_HFS, ''));

/** A skill's own attributes apply at checkout, where no other file of the tree can overrule them. */
async function faultOfAttributes(skill: SkillHandle, file: SkillFile): Promise<string | undefined> {
  if (file.size > MAX_ATTRIBUTES_BYTES) return 'is over 64 KiB. Shorten it';
  const lines = (await skill.bytes(file)).toString('latin1').split('\n');
  if (lines.some(({ length }) => length > MAX_ATTRIBUTES_LINE)) return 'has a line too long for git. Shorten it';
  const attributes = lines.filter((line) => !/^\s*#/.test(line)).flatMap((line) => line.trim().split(/\s+/).slice(1));
  if (attributes.includes('working-tree-encoding')) return 'sets working-tree-encoding with no value. Remove that';
  return undefined;
}

/** Editors take a skill's name from its SKILL.md, which is served unchanged. */
function ineligibleByName({ name, version: { header } }: ServedEntry): IneligibleForGit | undefined {
  const written = header.frontmatter.name;
  if (typeof written !== 'string' || written === '')
    return { reason: `Gemini CLI and the skills installer skip a SKILL.md with no name. Add "name: ${name}".` };
  const nameInEditors = toName(written) || written;
  if (nameInEditors === name) return undefined;
  return {
    nameInEditors,
    reason: `Editors go by the name in SKILL.md and keep one of each, so it is left out wherever another skill is called ${quoted(written)} too. Links to it then lead to that one. Give it a name of its own, or a collection without the other.`,
  };
}

/** Why a git repository cannot carry this skill, and what its author can do about it. */
export async function ineligibleForGit(skill: SkillHandle): Promise<IneligibleForGit | undefined> {
  const size = totalBytes(skill);
  if (size > MAX_SKILL_BYTES)
    return {
      reason: `It has ${size} bytes, over the limit of ${MAX_SKILL_BYTES / MIB} MiB. Move large files elsewhere.`,
    };
  for (const file of skill.files.values()) {
    const path = `${skill.entry.name}/${file.path}`;
    const ofPath = faultOfPath(path);
    if (ofPath) return { reason: `The path ${quoted(path)} ${ofPath}, which would fail the clone. Rename it.` };
    const ofAttributes = isAttributes(file) && (await faultOfAttributes(skill, file));
    if (ofAttributes) return { reason: `${quoted(file.path)} would fail the clone: it ${ofAttributes}.` };
  }
  return ineligibleByName(skill.entry);
}
