import { posix } from 'node:path';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import type { SkillFile } from '../../skill/files/load.js';
import { ancestorsOf } from '../../skill/tree.js';
import { foldCase } from './eligibility.js';

// A repository's root is a plugin's root to an editor, which loads or runs these with no one asking. All in lower case.
const LOADED_AT_ROOT = new Set(
  [
    'commands agents hooks bin monitors output-styles themes policies rules workflows prompts instructions extensions',
    'plugin.json marketplace.json gemini-extension.json revisions.json',
    'hooks.json mcp.json mcp_config.json lsp.json monitors.json settings.json settings.local.json lsp-config',
    // An editor may install a plugin's packages.
    'package.json package-lock.json npm-shrinkwrap.json bun.lock bun.lockb bunfig.toml node_modules',
  ].flatMap((names) => names.split(' ')),
);
const LOADED_ANYWHERE = /^\.|^(?:skill|claude|agents|gemini|copilot-instructions)(?:\.local|\.override)?\.md$/;
// Agent Plugins gives each editor a folder that is named like com.example.editor.
const EDITORS_FOLDER = /^[^/]+\.[^/]+\//;
// On Windows, CLAUDE~1 is another name of .claude-plugin.
const SHORT_NAME = /~\d/;

/** What placing needs to know of a skill. */
export interface SharingSkill {
  readonly name: string;
  /** The folders of the source that become the repository's root: see `rootsOf`. */
  readonly roots: readonly string[];
  readonly sharedFiles: readonly Pick<SkillFile, 'path' | 'digest'>[];
}

/** Where `../..` and `${CLAUDE_PLUGIN_ROOT}` lead from a skill, as the start of a path among its files. */
export function rootsOf({ path, pluginPath }: { path: string; pluginPath?: string }): string[] {
  // The agent tools take the same folder for the plugin of a skill that has none.
  const plugin = pluginPath ?? /^(.*)\/skills\//.exec(path)?.[1] ?? '.';
  const roots = [posix.join(path, '../..'), plugin].filter((root) => root.split('/')[0] !== '..');
  return [...new Set(roots)].map((root) => `${posix.join(SHARED_FOLDER, root)}/`);
}

function isLoadedByEditors(path: string, skillNames: ReadonlySet<string>): boolean {
  const names = path.split('/');
  if (names[0] === 'skills' && (names.length < 3 || skillNames.has(names[1]!))) return true;
  return (
    LOADED_AT_ROOT.has(names[0]!) ||
    EDITORS_FOLDER.test(path) ||
    names.some((name) => LOADED_ANYWHERE.test(name) || SHORT_NAME.test(name))
  );
}

interface Claim<Skill> {
  skill: Skill;
  file: SharingSkill['sharedFiles'][number];
  path: string;
}

/** By their paths in one case, since macOS and Windows know no other difference. */
function claimsOf<Skill extends SharingSkill>(skills: readonly Skill[]): Map<string, Claim<Skill>[]> {
  const names = new Set(skills.map(({ name }) => name));
  const claims = new Map<string, Claim<Skill>[]>();
  // Skills that get a file hold the same object, so a plugin claims each once and not for every skill.
  const claimed = new Map<string, Set<object>>();
  for (const skill of skills) {
    for (const root of skill.roots) {
      const files = claimed.get(root) ?? new Set();
      claimed.set(root, files);
      for (const file of skill.sharedFiles) {
        if (files.has(file) || !file.path.startsWith(root)) continue;
        files.add(file);
        const claim = { skill, file, path: file.path.slice(root.length) };
        const key = foldCase(claim.path);
        if (!isLoadedByEditors(key, names) && !claims.get(key)?.push(claim)) claims.set(key, [claim]);
      }
    }
  }
  return claims;
}

/**
 * Finds the paths outside the skills' folders at which their shared files also lie. `copies` has, for each, the same
 * file inside a skill. A path that is wanted for different bytes, or for both a file and a folder, is given to none.
 */
export function placeSharedFiles<Skill extends SharingSkill>(
  skills: readonly Skill[],
): { copies: Map<string, string>; conflicts: { skill: Skill; path: string; rival: Skill }[] } {
  const claims = claimsOf(skills);
  const rivals = new Map<Claim<Skill>, Skill>();
  for (const [key, here] of claims) {
    const above = ancestorsOf(key).flatMap((folder) => claims.get(folder) ?? []);
    for (const claim of here) {
      const rival = above[0] ?? here.find(({ file }) => file.digest !== claim.file.digest);
      if (rival) rivals.set(claim, rival.skill);
    }
    for (const claim of above) rivals.set(claim, here[0]!.skill);
  }
  const placed = [...claims.values()].flat().filter((claim) => !rivals.has(claim));
  return {
    copies: new Map(placed.map(({ skill, file, path }) => [path, `skills/${skill.name}/${file.path}`])),
    conflicts: [...rivals].map(([{ skill, path }, rival]) => ({ skill, path, rival })),
  };
}
