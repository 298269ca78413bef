import { isRefusal, placed, warning } from '../../skill/finding.js';
import { isServed, nextSkillId, type FoundSkill } from '../../skill/inspect.js';
import type { SkillVersion } from '../source.js';

/** The newest earlier version that discovery accepts, standing in for a refused one; or the refused one itself. */
export async function withLastGood(refused: FoundSkill, versions: readonly SkillVersion[]): Promise<FoundSkill> {
  // The history is that of the folder which wins the name, and a loser must not borrow it.
  if ((await versions[0]?.inspect())?.path !== refused.path) return refused;
  for (const version of versions.slice(1)) {
    const good = await version.inspect();
    if (!isServed(good)) continue;
    const codes = [...new Set(refused.diagnostics.filter(isRefusal).map(({ code }) => code))].join(', ');
    const message = `The current SKILL.md is refused (${codes}), so the version of commit ${version.commit.id.slice(0, 12)} is served. Commit a fix.`;
    const [note] = placed([warning('serving-last-good', message)], refused);
    return { ...good, id: nextSkillId(), path: refused.path, standsIn: { refused, warning: note! } };
  }
  return refused;
}
