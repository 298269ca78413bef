import { existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { evaluateCatalog } from '../authoring/evaluate.js';
import { validateCatalog, type OnSkillChecked } from '../authoring/validate.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Diagnostic, Level } from '../contract/api.js';
import { isSkillFileName } from '../skill/skill.js';
import { QUERIES_FILE } from '../skill/files/partial-reads.js';
import { withCatalog } from './open.js';
import { located, printReport, type Format } from './report.js';
import { resolveConfig, type Flags } from '../config/resolve.js';
import { plural, printable, showProgress } from './terminal.js';

export interface ValidateFlags extends Flags {
  format: Format;
  strict?: boolean;
}

export interface EvalFlags extends Flags {
  format: Format;
  top: number;
}

const APPROXIMATION = 'Word matching only approximates a model’s choice.';

const countOf = (diagnostics: Diagnostic[], wanted: Level) =>
  diagnostics.filter(({ level }) => level === wanted).length;

/** Editors and commit hooks hand over the file, where its folder is meant. */
function folderOf(argument: string): string {
  const isSkillFile = isSkillFileName(basename(argument)) && existsSync(argument) && statSync(argument).isFile();
  return isSkillFile ? dirname(argument) : argument;
}

async function examine<Result extends { diagnostics: Diagnostic[] }>(
  folders: string[],
  flags: Flags,
  run: (catalog: Catalog, onProgress: OnSkillChecked) => Promise<Result>,
) {
  const config = resolveConfig(folders.map(folderOf), flags, process.env);
  try {
    showProgress('Looking for skills');
    const result = await withCatalog(config, (catalog) => {
      for (const { id, error } of catalog.snapshot.statuses())
        if (error !== null) console.error(printable(`The source "${id}" is missing or out of date. ${error}`));
      return run(catalog, (done, total, name) => showProgress(`Checking ${done + 1} of ${total}: ${name}`));
    });
    return { ...result, diagnostics: located(result.diagnostics, config.sources) };
  } finally {
    showProgress(undefined);
  }
}

export async function validate(folders: string[], flags: ValidateFlags): Promise<void> {
  const result = await examine(folders, flags, validateCatalog);
  const [errors, warnings] = [countOf(result.diagnostics, 'error'), countOf(result.diagnostics, 'warning')];
  const counts = `${plural(errors, 'error')}, ${plural(warnings, 'warning')}, ${countOf(result.diagnostics, 'info')} info`;
  printReport(flags.format, result, `${plural(result.skills, 'skill')} served; ${counts}.`);

  const isEmpty = result.skills === 0 && errors === 0;
  if (isEmpty) console.error('No skill was found. A skill is a folder that holds a SKILL.md.');
  if (errors > 0 || (flags.strict && (warnings > 0 || isEmpty))) process.exitCode = 1;
}

export async function evaluate(folders: string[], flags: EvalFlags): Promise<void> {
  const result = await examine(folders, flags, (catalog, onProgress) =>
    evaluateCatalog(catalog, flags.top, onProgress),
  );
  const { passed, queries, tested, skills, diagnostics } = result;
  const summary = `${passed} of ${plural(queries, 'query', 'queries')} passed, for ${tested} of ${plural(skills, 'skill')}.`;
  printReport(flags.format, { ...result, note: APPROXIMATION }, `${summary} ${APPROXIMATION}`);

  if (queries === 0 && diagnostics.length === 0)
    console.error(`No query was found. Give a skill an ${QUERIES_FILE}: [{"query": "…", "should_trigger": true}].`);
  if (queries === 0 || countOf(diagnostics, 'error') > 0) process.exitCode = 1;
}
