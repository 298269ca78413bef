import type { Diagnostic } from '../../contract/api.js';
import type { SourceContent } from '../source.js';
import type { CommitScan } from './commit-scan.js';
import type { GitHistory } from './history/history.js';

export type Scanned = CommitScan & { past: GitHistory };

export function contentOf({ commit, scan, past }: Scanned, lastGood?: SourceContent['lastGood']): SourceContent {
  return {
    skills: scan.skills,
    diagnostics: scan.diagnostics,
    commit,
    openTree: scan.openTree,
    history: past,
    lastGood,
  };
}

function blameCache(diagnostic: Diagnostic): Diagnostic {
  const message = 'The git cache is damaged here. It mends itself as soon as the remote can be reached.';
  return diagnostic.code === 'unreadable' ? { ...diagnostic, message } : diagnostic;
}

/** What can be served of a commit in a damaged clone. */
export function remainsOf(scanned: Scanned): SourceContent {
  const { skills, diagnostics } = scanned.scan;
  const explained = skills.map((skill) => ({ ...skill, diagnostics: skill.diagnostics.map(blameCache) }));
  return { ...contentOf(scanned), skills: explained, diagnostics: diagnostics.map(blameCache) };
}
