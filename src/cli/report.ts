import { realpathSync } from 'node:fs';
import { join, posix, relative, resolve, sep } from 'node:path';
import colors from 'picocolors';
import type { SourceSettings } from '../config/schema.js';
import type { Diagnostic, Level } from '../contract/api.js';
import { byteOrder } from '../contract/names.js';
import { dirOf, pathOf } from '../sources/settings.js';
import { printable } from './terminal.js';

export type Format = 'text' | 'json' | 'github';

/** `location` is the file or folder as seen from the working folder, or `<source>:<path>` in a git source. */
type LocatedDiagnostic = Diagnostic & { location: string };

const ANNOTATIONS = { error: 'error', warning: 'warning', info: 'notice' };
const COLOURS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;

export const paint = colors.createColors(colors.isColorSupported && process.stdout.isTTY === true);

/** A path in a source's folder, as git has it: links to that folder are resolved, as the working folder's are. */
export function fromWorkingFolder(dir: string, path: string): string {
  return relative('.', join(realpathSync(resolve(dir)), path)).replaceAll(sep, '/') || '.';
}

/** Adds each diagnostic's location, and sorts by it. */
export function located(diagnostics: Diagnostic[], sources: readonly SourceSettings[]): LocatedDiagnostic[] {
  const locationOf = ({ source, path, file = '' }: Diagnostic) => {
    const settings = sources.find(({ id }) => id === source)!;
    const dir = dirOf(settings);
    return dir === undefined
      ? `${source}:${posix.join(pathOf(settings), path, file)}`
      : fromWorkingFolder(dir, join(path, file));
  };
  return diagnostics
    .map((diagnostic) => ({ ...diagnostic, location: locationOf(diagnostic) }))
    .sort((a, b) => byteOrder(a.location, b.location) || (a.line ?? 0) - (b.line ?? 0) || byteOrder(a.code, b.code));
}

/** Text that is safe in any log. GitHub Actions obeys "::" at the start of a line, and "##[" anywhere, as Azure does "##vso[". */
export function inert(text: string): string {
  return printable(text)
    .replace(/(##(?:vso)?)\[/g, '$1\\u005b')
    .replace(/^\s*::/, './$&');
}

/** A workflow command of GitHub Actions. The job's log shows only `text`, so that should repeat the place. */
export function annotation(
  level: Level,
  properties: { file?: string; line?: number; title: string },
  text: string,
): string {
  const written = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${printable(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  return `::${ANNOTATIONS[level]} ${written.join(',')}::${inert(text).replaceAll('%', '%25')}`;
}

export function printJson(value: object): void {
  console.log(JSON.stringify(value, null, 2).split('\n').map(inert).join('\n'));
}

const placeOf = ({ location, line }: LocatedDiagnostic) => (line === undefined ? location : `${location}:${line}`);

function asAnnotation(diagnostic: LocatedDiagnostic): string {
  const { level, code, message, location, line } = diagnostic;
  return annotation(level, { file: location, line, title: code }, `${placeOf(diagnostic)}: ${message}`);
}

function asText(diagnostic: LocatedDiagnostic): string {
  const { level, code, message } = diagnostic;
  return `${paint.bold(inert(placeOf(diagnostic)))}: ${paint[COLOURS[level]](level)} ${paint.dim(code)}\n  ${inert(message)}\n`;
}

export function printReport<Result extends { diagnostics: LocatedDiagnostic[] }>(
  format: Format,
  result: Result,
  summary: string,
): void {
  if (format === 'json') return printJson(result);
  console.log([...result.diagnostics.map(format === 'github' ? asAnnotation : asText), summary].join('\n'));
}
