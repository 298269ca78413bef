import type { ProblemsModel } from '../model/problems.js';
import { Pager, ScopeForm } from './controls.js';
import { number } from './format.js';
import { Sources } from './sources.js';
import { FolderProblems } from './folder-problem.js';

export function ProblemsPage({ choice, sources, counts, problems, paging }: ProblemsModel) {
  const isAllWell = problems.length === 0 && sources.every(({ state }) => state === 'ok');
  return (
    <>
      <h1>Problems</h1>
      <p class="lead">
        Why a skill is missing or out of date, and how to fix it. <code>skill-catalog validate</code> looks deeper.
      </p>
      <Sources of={sources} />
      <div class="summary">
        <span>{counts.map(({ state, count }) => `${number(count)} ${state}`).join(', ')}</span>
        <ScopeForm choice={choice} button="Filter" />
      </div>
      {isAllWell && <p class="card empty">No problems were found.</p>}
      <FolderProblems of={problems} />
      <Pager of={paging} />
    </>
  );
}
