import { visitPaced } from '../../runtime/pace.js';
import type { FileFacts } from './digest.js';
import { quoted, unreadable, warning, type Finding } from '../finding.js';
import { mediaTypeOf } from './media-type.js';
import { UnreadableError, type ListedFile, type TreeFile } from '../tree.js';

export interface SkillFile extends ListedFile, FileFacts {
  size: number;
  mediaType: string;
}

export interface HashedFiles {
  files: SkillFile[];
  /** One for each file that is missing from `files`. */
  findings: Finding[];
}

export function skillFileOf({ path, target, isShared, content }: ListedFile, facts: FileFacts): SkillFile {
  const { digest, hasShebang, isExecutable, looksLikeText, isLfsPointer } = facts;
  const [size, mediaType] = [content.size, mediaTypeOf(path, facts)];
  return {
    path,
    target,
    isShared,
    content,
    size,
    mediaType,
    digest,
    hasShebang,
    isExecutable,
    looksLikeText,
    isLfsPointer,
  };
}

/** Describes each file by its content, with at most `width` reads under way. */
export async function hashFiles(
  listed: readonly ListedFile[],
  width: number,
  factsFor: (content: TreeFile) => FileFacts | Promise<FileFacts>,
): Promise<HashedFiles> {
  const outcomes = new Array<SkillFile | Finding>(listed.length);
  await visitPaced(listed, width, async (file, index) => {
    const { path, content } = file;
    if (content.withheld) return void (outcomes[index] = lfsWarning(path, content.withheld));
    try {
      outcomes[index] = skillFileOf(file, await factsFor(content));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      outcomes[index] = { ...unreadable(path), file: path };
    }
  });
  return { files: outcomes.filter((one) => 'digest' in one), findings: outcomes.filter((one) => 'level' in one) };
}

export function lfsWarning(file: string, cause: string): Finding {
  return warning('lfs-pointer', `${quoted(file)} is left out: it ${cause}.`, { file });
}
