import { z } from 'zod';
import { httpUrl, sha256Schema } from '../contract/requests.js';
import { areDistinct, filled, list, section, skillPattern, switchSchema } from './values.js';

export const DAY_MS = 86_400_000;
// Anyone can open an account at these, and get a token for an audience of their choice.
const OPEN_ISSUERS = [
  'https://token.actions.githubusercontent.com',
  'https://gitlab.com',
  'https://accounts.google.com',
  'https://agent.buildkite.com',
  'https://app.terraform.io',
];
const EXPIRY_RULE = 'must be a date, as 2030-01-31, or a time with its zone, as 2030-01-31T18:00:00Z or …+01:00';

const isDate = (text: string) => !text.includes('T');
const withSeconds = (text: string) =>
  text.replace(/^(\S{10})[ T](\d\d:\d\d)(:[\d.]+)? ?/, (_, day, time, seconds) => `${day}T${time}${seconds ?? ':00'}`);

/**
 * The first moment at which a key is refused. A date lasts to its end in UTC. A time must name its zone,
 * or replicas in two zones would disagree.
 */
export const expirySchema = z
  .string(EXPIRY_RULE)
  .transform(withSeconds)
  .pipe(z.union([z.iso.date(EXPIRY_RULE), z.iso.datetime({ offset: true, error: EXPIRY_RULE })], EXPIRY_RULE))
  .transform((text) => new Date(Date.parse(text) + (isDate(text) ? DAY_MS : 0)));

const keySchema = section({
  id: filled,
  sha256: sha256Schema,
  groups: list(filled).default([]),
  expires: expirySchema.optional(),
});

const claimValue = z.union([filled, z.number().transform(String), z.boolean().transform(String)], {
  error: 'must be a value or a list of values. Name a nested claim with dots, as realm_access.roles',
});
// They go into a quoted header, and RFC 6749 allows these characters.
const scopes = z.string().regex(/^[ !#-[\]-~]+$/, 'must be printable ASCII, without " or \\');

const issuerSchema = section({
  issuer: httpUrl,
  audience: filled.optional(),
  jwksUri: httpUrl.optional(),
  requiredClaims: z
    .record(
      filled,
      list(claimValue).refine((values) => values.length > 0, 'needs a value'),
      'must be "claim: value" lines',
    )
    .default({}),
  groupsClaim: filled.default('groups'),
  groupPrefix: z.string().optional(),
  scopes: list(scopes)
    .transform((entries) => entries.flatMap((entry) => entry.split(' ').filter(Boolean)))
    .default([]),
})
  .refine(
    ({ audience, requiredClaims }) => audience !== undefined || Object.hasOwn(requiredClaims, 'client_id'),
    'needs an audience, or a client_id under requiredClaims. Otherwise a token for any other service would do',
  )
  .superRefine(({ issuer, requiredClaims }, context) => {
    if (OPEN_ISSUERS.includes(issuer.toLowerCase().replace(/\/$/, '')) && Object.keys(requiredClaims).length === 0)
      context.addIssue(`any stranger can get a token from ${issuer}. Admit only yours with requiredClaims`);
  });

function refuseSharedGroups(issuers: IssuerSettings[], context: z.RefinementCtx): void {
  // Only '' written on both says that sharing is meant.
  const shares = (a: IssuerSettings, b: IssuerSettings) =>
    a.issuer !== b.issuer &&
    (a.groupPrefix ?? '') === (b.groupPrefix ?? '') &&
    (a.groupPrefix !== '' || b.groupPrefix !== '');
  const sharing = [...new Set(issuers.filter((a) => issuers.some((b) => shares(a, b))).map(({ issuer }) => issuer))];
  if (sharing.length > 0)
    context.addIssue(
      `${sharing.join(' and ')} share the names of groups, so each can put a caller in the other’s. Give all but one a groupPrefix of its own, or each groupPrefix: '' if that is meant`,
    );
}

const ruleSchema = section({
  groups: list(filled).refine((groups) => groups.length > 0, 'needs at least one group'),
  allow: list(skillPattern).default([]),
  operator: switchSchema.default(false),
});

// An `access` left empty must stay an error, or commenting out its rules would open the catalog to everyone.
export const accessSchema = section({
  keys: list(keySchema)
    .refine((keys) => areDistinct(keys.map(({ sha256 }) => sha256)), 'two keys have the same sha256')
    .default([]),
  oidc: list(issuerSchema)
    .superRefine(refuseSharedGroups)
    .transform((issuers) => (issuers.length > 0 ? issuers : undefined))
    .optional(),
  rules: list(ruleSchema).default([]),
});

export type AccessSettings = z.output<typeof accessSchema>;
export type IssuerSettings = z.output<typeof issuerSchema>;
