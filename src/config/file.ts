import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isPair, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { messageOf } from '../contract/errors.js';
import { isGitUrl } from './git-address.js';
import { withHome } from './paths.js';
import { UsageError } from './usage-error.js';
import { isLeftEmpty } from './values.js';
import { expandVariables, READ_AS_WRITTEN } from './variables.js';

export type Settings = Record<string, unknown>;

const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const sourcesIn = ({ sources }: Settings): Settings[] => [sources].flat().filter(isSettings);

const HINTS: [RegExp, string][] = [
  // No-break and full-width spaces, and the full-width colon.
  [/[\u00a0\u3000\uff1a]/, 'Retype its spaces and colons as plain ASCII'],
  [/[[{,]\s*(?:\w+: +)?[^\s'"]*\$\{/, 'Inside [ ] or { }, put a value with ${NAME} in quotes'],
  [/[\s[,]\*/, 'Put a value that starts with * in quotes'],
];

function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const isEncoding = (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw new UsageError(
      `${file}: ${isEncoding ? 'the config file is not UTF-8. Save it with the encoding UTF-8.' : `the config file cannot be read (${messageOf(error)})`}`,
    );
  }
}

/** Every scalar is read as text, and the schema converts those that are numbers and switches. */
function parseYaml(file: string): Document {
  // The library takes a bare carriage return for text, so a first comment would swallow the whole file.
  const lines = readText(file).split(/\r\n?|\n/);
  const lineCounter = new LineCounter();
  const options = { schema: 'failsafe', prettyErrors: false, logLevel: 'error', lineCounter } as const;
  const document = parseDocument(lines.join('\n'), options);
  const refuse = (offset: number, reason: string) => {
    const { line } = lineCounter.linePos(offset);
    const hint = HINTS.find(([sign]) => sign.test(lines[line - 1] ?? ''))?.[1];
    return new UsageError(`${file}: line ${line} is not valid YAML: ${reason}${hint ? `. ${hint}` : ''}`);
  };
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS') throw refuse(error.pos[0], 'A second document starts here. Remove the "---"');
  // After a colon, the library's messages quote the file, which may hold a secret.
  if (error) throw refuse(error.pos[0], error.message.split(/(?<! ): /, 1)[0]!);
  visit(document, {
    Alias(_key, alias) {
      if (!alias.resolve(document)) throw refuse(alias.range![0], 'An alias has no anchor');
    },
  });
  return document;
}

function fillInVariables(document: Document, folder: string, environment: NodeJS.ProcessEnv): void {
  visit(document, {
    Scalar(role, scalar, ancestors) {
      const key = ancestors.findLast(isPair)?.key;
      if (role === 'key' || (isScalar(key) && READ_AS_WRITTEN.has(key.value))) return;
      // A folder may really have such a name.
      if (typeof scalar.value === 'string' && scalar.value.includes('${') && !existsSync(resolve(folder, scalar.value)))
        scalar.value = expandVariables(scalar.value, environment);
    },
  });
}

function anchorPaths(settings: Settings, folder: string): void {
  const anchor = (owner: Settings, key: string) => {
    const path = owner[key];
    if (typeof path !== 'string' || path === '') return;
    // A URL that was given as `dir` is left whole, so that the error can say so.
    if (!isGitUrl(path) || existsSync(resolve(folder, path))) owner[key] = resolve(folder, withHome(path, folder));
  };
  anchor(settings, 'cacheDir');
  for (const source of sourcesIn(settings)) {
    for (const key of ['dir', 'hints', 'tokenFile', 'webhookSecretFile']) anchor(source, key);
    if (typeof source.git === 'string' && !source.git.includes(':')) anchor(source, 'git');
  }
}

/** The file's settings, not yet checked, with its variables filled in and its paths made absolute. */
export function readConfigFile(file: string, environment: NodeJS.ProcessEnv = {}): Settings {
  const document = parseYaml(file);
  fillInVariables(document, dirname(file), environment);
  let settings: unknown;
  try {
    settings = document.toJS() || {};
  } catch (thrown) {
    throw new UsageError(`${file}: not valid YAML: ${messageOf(thrown)}`);
  }
  if (!isSettings(settings)) throw new UsageError(`${file}: the config must be "key: value" lines, such as "sources:"`);
  if (isLeftEmpty(settings.sources)) delete settings.sources;
  anchorPaths(settings, dirname(file));
  return settings;
}
