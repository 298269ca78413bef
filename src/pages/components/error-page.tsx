import type { ErrorModel } from '../model/problems.js';
import { Links, SearchBox } from './controls.js';
import { shortHash } from './format.js';
import { Diagnostics, Time } from './labels.js';
import { Sources } from './sources.js';
import { FolderProblems } from './folder-problem.js';
import type { SignOutModel } from '../model/frame.js';

function Removal({ name, source, commit, date, renamedTo }: NonNullable<ErrorModel['removal']>) {
  return (
    <>
      The skill {name} was {renamedTo ? `renamed to ${renamedTo}` : `removed from ${source}`} on <Time of={date} />, by
      commit {shortHash(commit)}.
    </>
  );
}

export function ErrorPage(model: ErrorModel) {
  const { title, detail, status, code, requestId, suggestions, absences, diagnostics, sources, searchUrl } = model;
  return (
    <>
      <h1>{title}</h1>
      <p class="lead">{model.removal ? <Removal {...model.removal} /> : detail}</p>
      {model.signIn && (
        <p class="notice">
          You are not signed in, and some of the catalog may need a key.{' '}
          <a href={model.signIn.url}>Sign in and try again</a>
        </p>
      )}
      {suggestions.length > 0 && (
        <p class="facts">
          Did you mean: <Links of={suggestions} />
        </p>
      )}
      <FolderProblems of={absences} />
      {diagnostics.length > 0 && (
        <div class="card">
          <Diagnostics of={diagnostics} />
        </div>
      )}
      <Sources of={sources} />
      {searchUrl && (
        <form class="filters" role="search" action={searchUrl}>
          <SearchBox />
          <button>Search</button>
        </form>
      )}
      <p class="actions">
        <Links of={model.waysOn} />
      </p>
      <p class="quiet">
        {status} <code>{code}</code>, request <code>{requestId}</code>
      </p>
    </>
  );
}

export function SignOutPage({ title, detail, links }: SignOutModel) {
  return (
    <>
      <h1>{title}</h1>
      <p class="lead">{detail}</p>
      <p class="actions">
        <Links of={links} />
      </p>
    </>
  );
}
