import { buffer } from 'node:stream/consumers';
import type { Reader } from '../catalog/reader.js';
import { SKILL_FILE } from '../contract/names.js';
import type { LoadedSkill, SkillFile } from '../skill/load.js';

/** A whole file, for a protocol that cannot stream one. The caller has made sure that it is small enough. */
export async function bytesOf(file: SkillFile, reader: Reader): Promise<Buffer> {
  const content = await reader.contentOf(file);
  return Buffer.isBuffer(content) ? content : buffer(content);
}

export function skillFileOf({ files }: LoadedSkill): SkillFile {
  return files.get(SKILL_FILE)!;
}
