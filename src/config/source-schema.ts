import { z } from 'zod';
import { nameSchema } from '../contract/requests.js';
import { readGitAddress } from './git-address.js';
import { filled, list, numeric, section, switchSchema, withHome } from './values.js';

const GOES_UP = /(^|\/)\.\.(\/|$)/;

const tidy = (path: string) =>
  path
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');

export const localPath = filled.transform((path) => withHome(path));

const gitUrl = filled.regex(/^(?!-)\P{Cc}+$/u, 'must be a git URL');
const gitRef = filled.regex(/^(?![-+])(?!.*\.\.)[^\s~^:?*[\\\p{Cc}]+$/u, 'must be a branch, a tag or a commit');
const gitPath = z
  .string()
  .transform(tidy)
  .refine(
    (path) => !GOES_UP.test(path) && !/[\p{Cc}\\]/u.test(path),
    'must be a folder inside the repository, with / as separator',
  );

// Written as in a shell, it still names the variable.
const variableName = z
  .string()
  .transform((text) => text.replace(/^\$\{(\w+)\}$|^\$([A-Z_][A-Z\d_]*)$/, '$1$2'))
  .pipe(
    z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not the secret that it holds'),
  );

const glob = filled
  .refine((text) => !GOES_UP.test(text), 'leaves the source with "..". Move the source’s root up instead')
  .refine(
    (text) => !/^(?:\/|~\/|[a-z]:[/\\])/i.test(text),
    'is an absolute path. Write it from the source’s root, as "tests" or "docs/**"',
  )
  .refine((text) => !/\\[\w.]/.test(text), 'must have / as separator')
  .refine((text) => !/^[^{([\\]*,/.test(text), 'holds a comma. Give each glob by itself');

const globs = list(glob)
  .refine(
    (texts) => texts.length === 0 || texts.some((text) => !text.startsWith('!')),
    'has only exceptions. Add the glob that they are exceptions to, such as "**"',
  )
  .default([]);

const entrySchema = section({
  id: nameSchema,
  dir: localPath.optional(),
  git: gitUrl.optional(),
  ref: gitRef.optional(),
  path: gitPath.optional(),
  tokenEnv: variableName.optional(),
  tokenFile: localPath.optional(),
  optional: switchSchema.default(false),
  unlisted: switchSchema.default(false),
  include: list(glob).default([]),
  exclude: globs,
  share: globs,
  nested: switchSchema.default(false),
  lenientNames: switchSchema.optional(),
  keepDeletedDays: numeric(z.number().min(0)).default(0),
  webhookSecretEnv: variableName.optional(),
  webhookSecretFile: localPath.optional(),
  hints: localPath.optional(),
})
  .refine(({ dir, git }) => (dir === undefined) !== (git === undefined), 'needs either dir or git')
  .refine(
    ({ git, ref, path, tokenEnv, tokenFile }) =>
      git !== undefined || (ref ?? path ?? tokenEnv ?? tokenFile) === undefined,
    'ref, path, tokenEnv and tokenFile apply only to a git source',
  )
  .refine(({ tokenEnv, tokenFile }) => !(tokenEnv && tokenFile), 'takes tokenEnv or tokenFile, not both')
  .refine(
    ({ webhookSecretEnv, webhookSecretFile }) => !(webhookSecretEnv && webhookSecretFile),
    'takes webhookSecretEnv or webhookSecretFile, not both',
  )
  .transform(({ dir, git, ref, path = '', tokenEnv, tokenFile, ...common }) =>
    git === undefined
      ? { kind: 'dir' as const, dir: dir!, ...common }
      : { kind: 'git' as const, git, ref, path, tokenEnv, tokenFile, ...common },
  );

const addressed = z.looseObject({ git: z.string(), ref: z.string().optional(), path: z.string().optional() });

/** Moves the ref and the folder that an address names to their own keys, where they are checked like any other. */
function withAddressRead(entry: z.input<typeof entrySchema>, context: z.RefinementCtx): unknown {
  const { data: written } = addressed.safeParse(entry);
  if (!written) return entry;
  const { git, ...named } = readGitAddress(written.git, written.ref);
  for (const key of ['ref', 'path'] as const) {
    if (named[key] === undefined) continue;
    if (tidy((written[key] ??= named[key])) !== tidy(named[key]))
      context.addIssue({
        code: 'custom',
        path: [key],
        message: `differs from the ${key} in the address. Give only one`,
      });
  }
  return { ...written, git };
}

export const sourceSchema = z.preprocess(withAddressRead, entrySchema);

export type SourceSettings = z.output<typeof sourceSchema>;
export type GitSettings = Extract<SourceSettings, { kind: 'git' }>;
