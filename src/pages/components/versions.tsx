import { clipped } from '../../contract/text.js';
import type { CompareChoice, VersionTable, VersionRow } from '../model/skill.js';
import { counted, shortHash } from './format.js';
import { Badge, Time } from './labels.js';

const UNFOLDED_VERSIONS = 5;

export function CompareForm({ of }: { of: CompareChoice | undefined }) {
  if (!of) return null;
  const choice = (label: string, field: string, chosen: string) => (
    <label>
      {label}
      <select name={field}>
        {of.versions.map(({ revision, subject }) => (
          <option value={revision} selected={revision === chosen}>
            {shortHash(revision)} {clipped(subject ?? '', 60)}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <form class="filters compare" action={of.action} autocomplete="off">
      {Object.entries(of.scope).map(
        ([name, id]: [string, string?]) => id && <input type="hidden" name={name} value={id} />,
      )}
      {choice('From', 'from', of.from)}
      {choice('To', 'revision', of.to)}
      <button>Compare</button>
    </form>
  );
}

function Row(row: VersionRow) {
  const { revision, commit, date, subject, author, branchAuthors = [], url, changesUrl, isShown, isRestored } = row;
  return (
    <li>
      <a href={url}>
        <code>{shortHash(revision)}</code>
      </a>{' '}
      {isShown && <Badge tone="good">shown</Badge>} {isRestored && <Badge>restored later</Badge>}{' '}
      {changesUrl && <a href={changesUrl}>Changes</a>}
      {subject && <p dir="auto">{clipped(subject, 200)}</p>}
      {commit && date ? (
        <p class="quiet">
          {author && <bdi>{clipped(author, 80)}, </bdi>}
          <Time of={date} />, commit {shortHash(commit)}
          {branchAuthors.length > 0 && (
            <>
              . Merges changes by <bdi>{clipped(branchAuthors.join(', '), 400)}</bdi>
            </>
          )}
        </p>
      ) : (
        <p class="quiet">No history is kept of this skill.</p>
      )}
    </li>
  );
}

export function VersionRows({ of }: { of: VersionRow[] }) {
  const older = of.slice(UNFOLDED_VERSIONS);
  return (
    <>
      <ul class="rows">{of.slice(0, UNFOLDED_VERSIONS).map(Row)}</ul>
      {older.length > 0 && (
        <details open={older.some(({ isShown }) => isShown)}>
          <summary>{counted(older.length, 'older version')}</summary>
          <ul class="rows">{older.map(Row)}</ul>
        </details>
      )}
    </>
  );
}

export function Versions({ versions, choice }: VersionTable) {
  if (!versions) return <p class="quiet">The history is still being read. Reload in a moment.</p>;
  if (versions.length === 0) return <p class="quiet">No versions are listed.</p>;
  return (
    <>
      <VersionRows of={versions} />
      <CompareForm of={choice} />
    </>
  );
}
