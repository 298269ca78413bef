import type { Level } from '../../contract/api.js';
import type { State, FolderProblem } from '../model/problems.js';
import { Badge, Diagnostics } from './labels.js';
import { NumberedLines } from './text.js';

const STATES: Record<State, { tone: Level; meaning?: string }> = {
  refused: { tone: 'error', meaning: 'No agent gets this until it is fixed.' },
  stale: { tone: 'warning', meaning: 'Agents get the last good version until it is fixed.' },
  withdrawn: { tone: 'error' },
  'not listed': { tone: 'warning' },
  'with warnings': { tone: 'warning' },
  renamed: { tone: 'info' },
  'with notes': { tone: 'info' },
};

function ProblemCard({ source, path, state, diagnostics, url, winner, excerpt }: FolderProblem) {
  const { tone, meaning } = STATES[state];
  const title = path === '.' ? source : path;
  return (
    <section class="card problem">
      <div class="facts">
        <h2 class="path">{url ? <a href={url}>{title}</a> : title}</h2>
        <Badge>{source}</Badge>
        <Badge tone={tone}>{state}</Badge>
        {meaning && <span class="quiet">{meaning}</span>}
      </div>
      {state === 'withdrawn' ? (
        <p>
          The operators have denied this skill, or its current revision, so no agent gets it. To serve it again, remove
          its entry under <code>deny</code> in the config.
        </p>
      ) : (
        <Diagnostics of={diagnostics} />
      )}
      {excerpt && <NumberedLines {...excerpt} />}
      {winner && (
        <p>
          The skill that won is <a href={winner.url}>{winner.label}</a>, from <code>{winner.path}</code> in{' '}
          {winner.source}.
        </p>
      )}
    </section>
  );
}

export function FolderProblems({ of }: { of: FolderProblem[] }) {
  return of.map((problem) => <ProblemCard {...problem} />);
}
