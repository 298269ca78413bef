import type { Entry, ServedEntry } from '../../catalog/entry.js';
import type { View } from '../../catalog/view.js';
import { ownNameOf, type Scope } from '../../contract/scope.js';
import type { FolderProblem } from '../model/problems.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { linesAroundFault } from './excerpt.js';
import { foldersOf, plainName, type ReportedFolder } from './folders.js';

const MAX_ABSENCES = 5;

const isAt = (a: Entry, b: Entry) => a.source === b.source && a.path === b.path;
const servedAt = (view: View, path: string) => view.listed.find((skill) => skill.path === path);

/** The skill that has this folder's name, or that holds this folder. Views give only what the caller may see. */
function winnerOf({ entry, diagnostics }: ReportedFolder, ofSource: View, whole: View): ServedEntry | undefined {
  const withCode = (...codes: string[]) => diagnostics.find(({ code }) => codes.includes(code));
  const nested = withCode('nested-skill');
  if (nested) return servedAt(ofSource, nested.path);
  if (!entry || !withCode('duplicate-name', 'skill-renamed')) return undefined;
  return [ofSource, whole].map((view) => view.listedAs(ownNameOf(entry))).find((rival) => rival && !isAt(rival, entry));
}

export async function problemOf(visit: AdmittedVisit, folder: ReportedFolder): Promise<FolderProblem> {
  const { source, path, state, diagnostics, entry } = folder;
  const reader = readerOf(visit);
  const ofSource = reader.view({ source });
  const pageOf = (skill: ServedEntry) => urlsOf(visit, { source: skill.source }).skill(skill.name);
  const served = state === 'refused' ? undefined : servedAt(ofSource, path);
  const winner = winnerOf(folder, ofSource, reader.view());
  return {
    source,
    path,
    state,
    diagnostics,
    url: served && pageOf(served),
    winner: winner && { label: winner.name, url: pageOf(winner), source: winner.source, path: winner.path },
    excerpt: entry?.current && (await linesAroundFault(entry.current, diagnostics)),
  };
}

/** Why a name, or a name among these words, leads to no skill or to another than its author expects. */
export function absencesIn(visit: AdmittedVisit, scope: Scope, text: string): Promise<FolderProblem[]> {
  // Among several words, a plain one such as "review" is part of a task, and not a name.
  const hyphenated = text.split(/\s+/).filter((word) => /[-_]/.test(word));
  const wanted = new Set([text, ...hyphenated].flatMap((name) => [name, name.replace(/^\S*[:/]/, '')]).map(plainName));
  const folders = foldersOf(readerOf(visit, scope)).filter(({ missingNames }) =>
    missingNames.some((name) => wanted.has(name)),
  );
  return Promise.all(folders.slice(0, MAX_ABSENCES).map((folder) => problemOf(visit, folder)));
}
