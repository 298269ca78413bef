import { CatalogError } from '../contract/errors.js';

/** Refuses a good token that lacks only a scope. Its holder can sign in again, and ask for `scopes`. */
export class MissingScope extends CatalogError {
  constructor(readonly scopes: readonly string[]) {
    super('insufficient_scope', `The token lacks a scope. Ask for one with: ${scopes.join(' ')}`);
  }
}

// OAuth packs these into one string, while the name of a group may itself hold a space.
export const SCOPE_CLAIMS = ['scope', 'scp'];

/**
 * A dot is either part of a name or a step down, at any level: Keycloak puts a client's roles at
 * `resource_access.<client id>.roles`, and a client id may be a domain. The longest name wins.
 */
function claimAt(claims: unknown, path: string): unknown {
  if (typeof claims !== 'object' || claims === null) return undefined;
  const named = (name: string) => (Object.hasOwn(claims, name) ? (claims as Record<string, unknown>)[name] : undefined);
  let found = named(path);
  for (let dot = path.lastIndexOf('.'); found == null && dot > 0; dot = path.lastIndexOf('.', dot - 1))
    found = claimAt(named(path.slice(0, dot)), path.slice(dot + 1));
  return found;
}

/** What a claim holds, whether that is one value, a list or a string of scopes. */
export function valuesOf(claims: object, path: string): unknown[] {
  const values = [claimAt(claims, path)].flat();
  if (!SCOPE_CLAIMS.includes(path)) return values;
  return values.flatMap((value) => (typeof value === 'string' ? value.split(' ') : value));
}

/** The config has only text, so `true` and `42` there match a claim's boolean and number too. */
export function holdsOneOf(claims: object, path: string, wanted: readonly string[]): boolean {
  return valuesOf(claims, path).some(
    (value) => ['string', 'number', 'boolean'].includes(typeof value) && wanted.includes(String(value)),
  );
}

/** Past 200 groups, Entra ID leaves the claim out, and names it in `_claim_names` or sends `hasgroups`. */
export function groupsDidNotFit(claims: object, path: string): boolean {
  if (claimAt(claims, path) != null) return false;
  return (
    claimAt(claims, `_claim_names.${path}`) != null || (path === 'groups' && holdsOneOf(claims, 'hasgroups', ['true']))
  );
}
