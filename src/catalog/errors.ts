import type { Diagnostic } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { isName, NAME_RULE, readSkillName, toName } from '../contract/names.js';
import { isRefusal, quoted } from '../skill/finding.js';
import { isInvocable } from '../skill/format/frontmatter-flags.js';
import { nearestNames } from './names/suggestions.js';
import type { View } from './view.js';

export const noCollection = (id: string) =>
  new CatalogError('collection_not_found', `There is no collection ${quoted(id)}.`);

export const denied = (name: string) =>
  new CatalogError(
    'skill_denied',
    `The skill "${name}", or this revision of it, has been withdrawn by the catalog's operators.`,
  );

export function refused(name: string, diagnostics: readonly Diagnostic[] = []): CatalogError {
  const reason = diagnostics.find(isRefusal)?.message ?? '';
  return new CatalogError('skill_invalid', `The skill "${name}" is refused. ${reason}`, {
    diagnostics: [...diagnostics],
  });
}

export function outOfReach(name: string, cause: unknown, Failure = CatalogError): CatalogError {
  return new Failure('unavailable', `The files of "${name}" are changing or out of reach. Try again.`, { cause });
}

/** Set while a source in the view is on its first attempt: what it holds is unknown, and not nothing. */
export function stillLoading({ sources }: View): CatalogError | undefined {
  const loading = sources.find(({ state }) => state === 'loading');
  return loading && new CatalogError('unavailable', `The source "${loading.id}" is still loading. Try again.`);
}

/** For a name that leads to no skill in a view, whether or not it could be one. */
export function skillNotFound(written: string, view: View): CatalogError {
  const read = readSkillName(written);
  const wanted = toName(written);
  // A model reads these too, and must not learn from them of a skill that is kept from it.
  const suggestions = nearestNames(wanted, view.listed, (skill) => skill.name === wanted || isInvocable(skill.version));
  if (!read || !isName(read.name))
    return new CatalogError('invalid_request', `name: must be ${NAME_RULE}`, { suggestions });
  const missing = view.missingSources.map((id) => `"${id}"`).join(', ');
  const hint = missing && ` It may be in a source that is missing, because it failed to load: ${missing}.`;
  return (
    stillLoading(view) ??
    new CatalogError('skill_not_found', `There is no skill named "${written}".${hint}`, { suggestions })
  );
}
