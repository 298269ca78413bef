import { createHash } from 'node:crypto';
import type { SkillHandle } from '../../catalog/handle.js';
import { SKILL_FILE } from '../../contract/names.js';
import { ineligibleForV2, ineligibleForV1ByPath } from '../eligibility.js';

/** All that the indexes need from a skill's files. It depends on their content alone, so it can be stored. */
export interface IndexDigests {
  revision: string;
  /** For v0.2: the SHA-256 of the zip, or of a lone SKILL.md. Absent if v0.2 cannot carry the files. */
  digest?: string;
  isLone: boolean;
  /** For v0.1: every path but SKILL.md. Absent if v0.1 cannot carry them. */
  paths?: string[];
}

async function archiveDigestOf(skill: SkillHandle): Promise<string> {
  const hash = createHash('sha256');
  const archive = await skill.archive();
  for await (const chunk of Buffer.isBuffer(archive) ? [archive] : archive) hash.update(chunk as Uint8Array);
  return hash.digest('hex');
}

/** Both versions come from one reading of the skill, because the installer asks for both within one deadline. */
export async function digestsOf(skill: SkillHandle): Promise<IndexDigests> {
  const isLone = skill.files.size === 1;
  const digestOf = () => (isLone ? skill.file(SKILL_FILE).digest : archiveDigestOf(skill));
  const paths = [...skill.files.keys()];
  return {
    revision: skill.revision,
    digest: (await ineligibleForV2(skill)) ? undefined : await digestOf(),
    isLone,
    // A filtered list would keep room for seventeen, in every skill of the catalog.
    paths: ineligibleForV1ByPath(skill) ? undefined : paths.toSpliced(paths.indexOf(SKILL_FILE), 1),
  };
}
