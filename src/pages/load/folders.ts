import { posix } from 'node:path';
import type { Entry } from '../../catalog/entry.js';
import type { Reader } from '../../catalog/reader.js';
import type { View } from '../../catalog/view.js';
import type { Diagnostic } from '../../contract/api.js';
import { toName } from '../../contract/names.js';
import { ownNameOf } from '../../contract/scope.js';
import { baseName } from '../../skill/tree.js';
import { STATES, type State } from '../model/problems.js';

/** One folder of a source about which there is something to say. */
export interface ReportedFolder {
  source: string;
  path: string;
  state: State;
  diagnostics: Diagnostic[];
  /** What discovery made of it, if it took it for a skill. */
  entry: Entry | undefined;
  /** The names under which its author may look for something that is not served from here. */
  missingNames: string[];
}

/** The codes that say that something which looks like a skill is not served. */
const NOT_LISTED = ['duplicate-name', 'nested-skill', 'file-name-near'];
const QUOTED = /"([^"]+)"/g;

const keyOf = ({ source, path }: { source: string; path: string }) => `${source}/${path}`;

function stateOf(diagnostics: Diagnostic[]): State {
  const has = (...codes: string[]) => diagnostics.some(({ code }) => codes.includes(code));
  if (has('serving-last-good')) return 'stale';
  if (diagnostics.some(({ level }) => level === 'error')) return 'refused';
  if (has(...NOT_LISTED)) return 'not listed';
  if (diagnostics.some(({ level }) => level === 'warning')) return 'with warnings';
  return has('skill-renamed') ? 'renamed' : 'with notes';
}

/** A name as it is compared, so that `Tide_Table` finds `tide-table`. */
export const plainName = (written: string) => toName(written) || written;

/** A nested skill's diagnostic is filed under the skill around it, and its author looks for the inner folder. */
function folderOf({ code, path, file = '' }: Diagnostic): string {
  return code === 'nested-skill' ? posix.join(path, posix.dirname(file)) : path;
}

function missingNamesIn(diagnostic: Diagnostic, entry: Entry | undefined): string[] {
  const { level, code, message } = diagnostic;
  // Such a skill goes by its folder's name. Only the message has the one in its frontmatter.
  const written = code.startsWith('name-') ? [...message.matchAll(QUOTED)].map(([, name]) => name!) : [];
  const isMissing = level === 'error' || code === 'skill-renamed' || NOT_LISTED.includes(code);
  if (!isMissing) return written.filter((name) => name !== (entry && ownNameOf(entry)));
  return [baseName(folderOf(diagnostic)), ...(entry ? [ownNameOf(entry)] : []), ...written];
}

function withdrawnIn(view: View): ReportedFolder[] {
  return view.sources.flatMap(({ denied }) =>
    [...denied.values()]
      .filter((skill) => view.admits(skill))
      .map((skill) => ({
        source: skill.source,
        path: skill.path,
        state: 'withdrawn' as const,
        diagnostics: [],
        entry: skill,
        missingNames: [skill.name, ownNameOf(skill)],
      })),
  );
}

function entryAt(view: View, source: string, path: string): Entry | undefined {
  const entry = view.sources.find(({ id }) => id === source)?.entryAt(path);
  return entry && view.admits(entry) ? entry : undefined;
}

/** The gravest first. */
export function foldersOf(reader: Reader): ReportedFolder[] {
  const view = reader.view();
  const byFolder = new Map<string, Diagnostic[]>();
  for (const each of reader.diagnostics({ limit: Infinity }).items) {
    const key = keyOf({ source: each.source, path: folderOf(each) });
    if (!byFolder.get(key)?.push(each)) byFolder.set(key, [each]);
  }
  const withdrawn = withdrawnIn(view);
  for (const folder of withdrawn) byFolder.delete(keyOf(folder));

  const others = [...byFolder.values()].map((diagnostics): ReportedFolder => {
    const [source, path] = [diagnostics[0]!.source, folderOf(diagnostics[0]!)];
    const entry = entryAt(view, source, path);
    const missingNames = diagnostics.flatMap((each) => missingNamesIn(each, entry)).map(plainName);
    return { source, path, state: stateOf(diagnostics), diagnostics, entry, missingNames };
  });
  return [...withdrawn, ...others].sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
}
