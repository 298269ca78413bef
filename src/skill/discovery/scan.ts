import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../../contract/api.js';
import { forEachPaced } from '../../runtime/pace.js';
import { placed, warning, type Finding } from '../finding.js';
import { versionKeyOf, skillFileEntry, type SkillVersion } from '../skill.js';
import { nestedSkill } from '../files/omitted-files.js';
import { aboutManifest, manifestDiagnostics, type Manifest } from '../plugins/manifest-files.js';
import type { ScannedFolder } from './scanned-folder.js';
import { gatherShared, sharingFor, type SharedByPlugin } from './assign-shared-files.js';
import { ObservedStamps } from '../files/observed-stamps.js';
import { joinPath, pathWithin, type Tree } from '../tree.js';
import { testFoldersAbove } from './test-folders.js';
import { Walk, type WalkOptions } from './walk.js';

export interface Scan {
  root: ScannedFolder;
  shared: SharedByPlugin;
  skills: SkillVersion[];
  /** Those that belong to no skill. */
  diagnostics: Diagnostic[];
  /** The source's own folder. */
  openTree: () => Tree;
}

export interface ScanOptions extends WalkOptions {
  previous?: Scan;
}

/** How a source finds its skills, at any commit. */
export type ScanSetup = Pick<ScanOptions, 'source' | 'baseName' | 'rules'>;

/** For a git tree, where equal ids mean equal content. */
export const compareIds: ScanOptions['compare'] = (before, id) =>
  id !== undefined && id === before.id ? 'same' : 'changed';

const NOTHING_TO_SHARE = warning(
  'file-withheld',
  "No file is shared: with nested set, the SKILL.md at the top of the source is a skill, and share never opens a skill's files to others. Move that skill into a folder of its own.",
);
const ROOT_IGNORED =
  'The SKILL.md at the top of the source is ignored, because skills lie below it. Move it into a folder of its own, or set nested on the source (--nested).';

/** The folder's skill with what only the whole walk can tell of it. It is the same object if that is as it was. */
function completed(folder: ScannedFolder, skill: SkillVersion, shared: SharedByPlugin): SkillVersion {
  const sharing = sharingFor(folder, shared);
  if (!folder.children && skill.innerSkills.length === 0 && sharing === skill.sharing) return skill;

  const inner = [...folder.all()].filter((each) => each !== folder && each.skillFileName !== undefined);
  const pathOf = ({ shown }: ScannedFolder) => pathWithin(folder.shown, shown)!;
  const innerSkills = inner.map(pathOf).sort();
  const unserved = inner
    .filter((each) => !each.skill && !skill.rules.nested && skill.rules.chooses(each.shown))
    .map((each) => joinPath(pathOf(each), each.skillFileName!));
  const diagnostics = [
    ...skill.diagnostics.filter(({ code }) => code !== 'nested-skill'),
    ...placed(unserved.sort().map(nestedSkill), skill),
  ];
  const isSameInside = isDeepStrictEqual([innerSkills, diagnostics], [skill.innerSkills, skill.diagnostics]);
  if (isSameInside && sharing === skill.sharing) return skill;
  const version = { ...skill, sharing, innerSkills, diagnostics, observed: new ObservedStamps() };
  return { ...version, key: versionKeyOf(version) };
}

function diagnosticsOf(folder: ScannedFolder, { source, rules }: ScanOptions): Diagnostic[] {
  const { findings = [], plugins, shown } = folder;
  const faults = plugins?.folder === shown ? plugins.manifests.flatMap((one) => manifestDiagnostics(one, source)) : [];
  if (faults.length + findings.length === 0) return [];
  const holdsSkill = folder.holdsSkill();
  // Above other skills, such a file is their index or template, and matters only if it keeps files from being shared.
  const isQuiet = holdsSkill && !(folder.isNearSkill && rules.sharesAny);
  const own = findings.filter(({ code }) => code !== 'file-name-near' || !isQuiet);
  const isWanted = holdsSkill || (rules.chooses(shown) && testFoldersAbove(`${shown}/`).length === 0);
  return isWanted ? [...own, ...faults] : own;
}

/** It names no skill, since its readers may not be allowed to see them all. */
function outsideList(marketplaces: Manifest[], source: string): Diagnostic[] {
  if (marketplaces.length === 0) return [];
  const { path, file } = aboutManifest(marketplaces.reduce((a, b) => (a.path <= b.path ? a : b)));
  const subject = marketplaces.length === 1 ? '1 skill lies' : `${marketplaces.length} skills lie`;
  const message = `${subject} outside the "skills" lists of marketplace.json. Such a skill is served, though hosts would not install it. Add it to a list, or leave it out with the source's exclude setting.`;
  return placed([{ level: 'info', code: 'outside-manifest', message, file }], { source, path });
}

/** Finds every skill of a source, reading no more than manifests, frontmatter and marks. Throws `SourceLimitError`. */
export async function scanSource(tree: Tree, options: ScanOptions): Promise<Scan> {
  const { source, rules, previous } = options;
  const walk = new Walk(tree, options);
  await walk.run();

  const { root } = walk;
  const rootEntry = skillFileEntry(walk.rootEntries);
  const isOneSkill = rootEntry !== undefined && !root.holdsSkill();
  const isRootSkill = isOneSkill || (rootEntry !== undefined && rules.nested);
  if (isRootSkill && rules.chooses('')) await walk.inspectRoot();

  const folders: ScannedFolder[] = [];
  await forEachPaced(root.all(), (folder) => folders.push(folder));
  // When the root is a skill, every file is a skill's.
  const shared: SharedByPlugin =
    rules.sharesAny && !isRootSkill ? await gatherShared(root, rules, previous?.shared) : new Map();

  const scan: Scan = { root, shared, skills: [], diagnostics: [], openTree: await tree.detach(root.real) };
  const leavingOut: Manifest[] = [];
  await forEachPaced(folders, (folder) => {
    // What is amiss among the files of a skill is reported when they are listed.
    if ((folder.findings ?? folder.plugins) && !isOneSkill)
      for (const one of diagnosticsOf(folder, options)) scan.diagnostics.push(one);
    if (!folder.skill) return;
    scan.skills.push((folder.skill = completed(folder, folder.skill, shared)));
    const marketplace = folder.plugins?.leavingOut(folder.shown);
    if (marketplace) leavingOut.push(marketplace);
  });

  const findings: Finding[] = [];
  if (isRootSkill && !isOneSkill && folders.some(({ sharedFiles }) => sharedFiles)) findings.push(NOTHING_TO_SHARE);
  if (rootEntry && !isRootSkill && rules.chooses(''))
    findings.push(warning('root-skill-ignored', ROOT_IGNORED, { file: rootEntry.name }));
  scan.diagnostics.push(...placed(findings, { source, path: '.' }), ...outsideList(leavingOut, source));
  return scan;
}
