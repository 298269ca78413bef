import type { SourceRow } from '../model/problems.js';
import { Section } from './controls.js';
import { counted, shortHash } from './format.js';
import { Badge, Time } from './labels.js';

const TONES = { ok: 'good', stale: 'warning', failed: 'error', loading: 'info' } as const;
const MEANINGS = {
  ok: undefined,
  stale: 'Its last update failed, so its skills may be out of date.',
  loading: 'It is still loading, so its skills are missing.',
  failed: 'It could not be loaded, so its skills are missing.',
};

function Details({ of }: { of: NonNullable<SourceRow['details']> }) {
  const { kind, state, skills, commit, syncedAt, catalogUrl, problemsUrl } = of;
  return (
    <>
      <span class="quiet">
        {kind === 'git' ? 'Git' : 'Folder'}
        {commit && ` at ${shortHash(commit)}`},{' '}
        {syncedAt ? (
          <>
            synced <Time of={syncedAt} />
          </>
        ) : (
          'not synced yet'
        )}
      </span>
      {skills > 0 && <a href={catalogUrl}>{counted(skills, 'skill')}</a>}
      {state !== 'failed' && <a href={problemsUrl}>Its problems</a>}
    </>
  );
}

export function Sources({ of }: { of: SourceRow[] }) {
  if (of.length === 0) return null;
  const hasDetails = of.some(({ details }) => details);
  return (
    <Section id={hasDetails ? 'sources' : 'failing'} title={hasDetails ? 'Sources' : 'Sources that are not in sync'}>
      <ul class="rows">
        {of.map(({ id, state, details }) => (
          <li>
            <div class="facts source">
              <b>{id}</b>
              <Badge tone={TONES[state]}>{state}</Badge>
              {details && <Details of={details} />}
            </div>
            {MEANINGS[state] && <p>{MEANINGS[state]}</p>}
            {details?.error && <pre class="wraps">{details.error}</pre>}
          </li>
        ))}
      </ul>
      {!hasDetails && <p class="quiet">The service keeps trying. An operator can see the cause under Problems.</p>}
    </Section>
  );
}
