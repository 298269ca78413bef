import { posix } from 'node:path';
import { estimateTokenCount } from 'tokenx';
import type { SkillHandle } from '../../catalog/handle.js';
import { byteOrder, SKILL_FILE } from '../../contract/names.js';
import { ownNameOf, scopeOf } from '../../contract/scope.js';
import { isScript } from '../../inventory/scripts.js';
import { pace } from '../../runtime/pace.js';
import { KIB } from '../../skill/limits.js';
import { parentFolderOf, isShared } from '../../tools/layout.js';
import type { FileGroup, SkillModel } from '../model/skill.js';
import type { SkillQuery } from '../queries.js';
import type { PageUrls } from '../urls.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { commandsFor } from './commands.js';
import { formattedOf } from './formatted.js';
import { versionTableOf, withVersion, supersededOf } from './versions.js';
import { loadInventory } from './inventory.js';
import { paged } from './paging.js';
import { absencesIn } from './folder-problems.js';

const FILES_ON_A_PAGE = 50;
const COUNTED_AT_ONCE = 32 * KIB;

async function tokensIn(text: string): Promise<number> {
  let tokens = 0;
  for (let start = 0; start < text.length; start += COUNTED_AT_ONCE) {
    await pace();
    tokens += estimateTokenCount(text.slice(start, start + COUNTED_AT_ONCE));
  }
  return tokens;
}

/** Folder by folder, the skill's own first and shared ones last. */
function filesOf({ files, revision }: SkillHandle, urls: PageUrls, name: string, wanted?: number): SkillModel['files'] {
  const urlOf = (page: number) => `${urls.skill(name, { revision, page })}#files`;
  const placed = [...files.values()].map((file) => ({ file, folder: parentFolderOf(file.path) }));
  placed.sort((a, b) => Number(isShared(a.folder)) - Number(isShared(b.folder)) || byteOrder(a.folder, b.folder));
  const { items, paging } = paged(placed, { size: FILES_ON_A_PAGE, wanted, urlOf });
  const folders: FileGroup[] = [];
  for (const { file, folder } of items) {
    if (folders.at(-1)?.path !== folder) folders.push({ path: folder, files: [] });
    const url = urls.file(name, file.path, { revision });
    folders.at(-1)!.files.push({ label: posix.basename(file.path), url, size: file.size, isScript: isScript(file) });
  }
  return { total: files.size, folders, paging };
}

export function loadSkillPage(visit: AdmittedVisit, name: string, query: SkillQuery): Promise<SkillModel> {
  const scope = scopeOf(query);
  const reader = readerOf(visit, scope);
  const urls = urlsOf(visit, scope);
  visit.audit.asked(name, query);

  return withVersion(reader, name, query.revision, async (skill) => {
    const { entry, revision, instructions: text } = skill;
    visit.audit.served(skill);
    const superseded = supersededOf(reader, name, skill, urls.skill(name));
    const [commands, formatted, tokens, history, absences, inventory] = await Promise.all([
      commandsFor(visit, skill, { ...scope, revision: query.revision && revision }, !superseded),
      formattedOf(reader, skill, { name, file: SKILL_FILE, text }),
      tokensIn(text),
      versionTableOf(reader, name, revision),
      absencesIn(visit, scope, ownNameOf(entry)),
      loadInventory(reader, urls, name, skill),
    ]);
    return {
      title: entry.name,
      scope,
      skill: reader.summarize([entry])[0]!,
      revision,
      tokens,
      superseded,
      diagnostics: [...new Set([...(entry.faults ?? []), ...skill.diagnostics])],
      sameNamed: absences.filter(({ source, path }) => source !== entry.source || path !== entry.path),
      instructions: { text, formatted, sourceUrl: urls.file(name, SKILL_FILE, { revision, view: 'source' }) },
      commands,
      needsKey: visit.caller.credential !== 'none',
      inventory,
      frontmatter: entry.version.header.frontmatter,
      files: filesOf(skill, urls, name, query.page),
      history,
    };
  });
}
