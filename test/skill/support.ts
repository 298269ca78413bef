import { Digests } from '../../src/skill/files/digest.js';
import { isServed } from '../../src/skill/skill.js';
import { loadSkill } from '../../src/skill/files/load.js';
import { DiscoveryRules } from '../../src/skill/discovery/rules.js';
import { scanSource } from '../../src/skill/discovery/scan.js';
import { DiskTree } from '../../src/sources/folder/disk-tree.js';

export const rulesWith = (keys = {}) =>
  new DiscoveryRules({ include: [], exclude: [], share: [], nested: false, lenientNames: false, ...keys });

export const manifest = (folder: string, json: object, file = '.claude-plugin/plugin.json') => ({
  [`${folder}/${file}`.replace(/^\.\//, '')]: JSON.stringify(json),
});

export const marketplace = (...plugins: object[]) => manifest('.', { plugins }, '.claude-plugin/marketplace.json');

export const PLACE = { source: 'local', base: '', baseName: 'repo' };

/** Without `previous` in `more`, a scan from nothing. */
export function scanTree(tree, rules, more = {}) {
  return scanSource(tree, { ...PLACE, rules, compare: () => 'unknown', signal: new AbortController().signal, ...more });
}

export const scanFolder = (folder: string, rules, more = {}) => scanTree(new DiskTree(folder), rules, more);

const DESCRIBED =
  'path name plugin pluginPath isPluginUnknown innerSkills isNested isExplicitOnly header diagnostics'.split(' ');

/** All that can be learnt of a skill, as plain data. */
export async function describeSkill(skill) {
  const loaded = isServed(skill) ? await loadSkill(skill, new Digests()) : undefined;
  const content =
    loaded && 'files' in loaded
      ? { ...loaded, version: undefined, withPlaceholders: undefined, files: [...loaded.files.keys()] }
      : loaded;
  return { ...Object.fromEntries(DESCRIBED.map((field) => [field, skill[field]])), content };
}

export async function describeScan({ skills, diagnostics }) {
  const described = await Promise.all(skills.map(describeSkill));
  return {
    skills: Object.fromEntries(described.map((skill) => [skill.path, skill])),
    diagnostics: diagnostics.map((diagnostic) => JSON.stringify(diagnostic)).sort(),
  };
}
