import { toName } from '../../contract/names.js';
import { sha256 } from '../files/digest.js';
import type { SkillLocation } from '../skill.js';
import type { Declaration } from './manifest.js';
import type { Manifest } from './manifest-files.js';
import { ancestorsOf, baseName, joinPath, pathWithin } from '../tree.js';

const nearestFirst = (path: string) => [path, ...ancestorsOf(path).reverse()];
const lists = ({ skills, root }: Declaration, paths: string[]) =>
  skills.size > 0 && paths.some((path) => skills.has(pathWithin(root, path) ?? '..'));

/** For a plugin that nothing names. The source's root has no name of its own, and no other plugin beside it. */
function nameOfFolder(root: string): string {
  return root === '' ? '' : toName(baseName(root)) || `plugin-${sha256(root).slice(0, 6)}`;
}

/** Which of the plugins that share one root a skill belongs to, or '' for none. `paths` are its folder and those above. */
function nameAmong(declarations: Declaration[], paths: string[]): string {
  const named = declarations.filter(({ name }) => name !== '');
  const entries = named.filter(({ by }) => by === 'entry');
  const manifest = named.find(({ by }) => by === 'manifest');
  const listing = entries.find((entry) => lists(entry, paths));
  // A manifest's name beats that of its entry, but cannot stand for several plugins.
  const isDivided = entries.some(({ name }) => name !== entries[0]!.name);
  const chosen = (isDivided ? listing : undefined) ?? manifest ?? listing ?? entries.find(({ isWhole }) => !isWhole);
  const unnamed = declarations.find(({ name, isWhole }) => name === '' && !isWhole);
  return chosen?.name ?? (unnamed ? nameOfFolder(unnamed.root) : '');
}

/** What the manifests of a folder, and of the folders above it, say. Paths are relative to the source. */
export class Plugins {
  /** A marketplace here or above cannot be read, so no folder's plugin is known. */
  readonly isUnknown: boolean;
  readonly #byRoot = new Map<string, Declaration[]>();
  readonly #withWholeList: Manifest | undefined;

  constructor(
    readonly folder: string,
    readonly manifests: readonly Manifest[],
    readonly above: Plugins | undefined,
  ) {
    const declarations = manifests.flatMap((manifest) => manifest.declarations);
    for (const declaration of declarations) {
      const { root } = declaration;
      if (!this.#byRoot.get(root)?.push(declaration)) this.#byRoot.set(root, [declaration]);
    }
    this.isUnknown = manifests.some(({ hidesPlugins }) => hidesPlugins) || (above?.isUnknown ?? false);
    this.#withWholeList = manifests.find((manifest) => manifest.declarations.some(({ isWhole }) => isWhole));
  }

  pluginOf(skill: string): Pick<SkillLocation, 'plugin' | 'pluginPath' | 'isPluginUnknown'> {
    const paths = nearestFirst(skill);
    let isPluginUnknown = this.isUnknown || undefined;
    for (const root of paths) {
      const declarations = this.#declaredAt(root);
      if (declarations.some(({ isBroken }) => isBroken)) isPluginUnknown = true;
      const plugin = nameAmong(declarations, paths);
      if (plugin !== '') return { plugin, pluginPath: root || '.', isPluginUnknown };
    }
    return { isPluginUnknown };
  }

  /** What the manifests outside a folder say, if there are any. */
  outside(folder: string): Plugins | undefined {
    return pathWithin(folder, this.folder) === undefined ? this : this.above?.outside(folder);
  }

  /** The root of the plugin in which a folder lies. A plugin that is only a list of skills holds no other files. */
  rootAbove(folder: string): string | undefined {
    return nearestFirst(folder).find((root) => this.#declaredAt(root).some(({ isWhole }) => !isWhole));
  }

  /** Whether a host would load this skill: a path names it, or names its parent as a folder of skills. */
  names(skill: string, isParentSkill: boolean): boolean {
    const paths = nearestFirst(skill);
    const [, parent = ''] = paths;
    const namesParent = (declaration: Declaration) =>
      lists(declaration, [parent]) || (!declaration.isWhole && parent === joinPath(declaration.root, 'skills'));
    return paths
      .flatMap((root) => this.#declaredAt(root))
      .some((declaration) => lists(declaration, [skill]) || (!isParentSkill && namesParent(declaration)));
  }

  /** The marketplace whose whole lists all leave this skill out, if no other plugin has it. */
  leavingOut(skill: string): Manifest | undefined {
    if (!this.#withWholeList) return undefined;
    const paths = nearestFirst(skill);
    const holds = (declaration: Declaration) =>
      lists(declaration, paths) || (declaration.by === 'entry' && !declaration.isWhole);
    return paths.some((root) => this.#byRoot.get(root)?.some(holds)) ? undefined : this.#withWholeList;
  }

  #declaredAt(root: string): Declaration[] {
    return [...(this.#byRoot.get(root) ?? []), ...(this.above ? this.above.#declaredAt(root) : [])];
  }
}

/** What holds in a folder with these manifests. It is `before` if nothing has changed. */
export function pluginsIn(
  folder: string,
  manifests: Manifest[],
  above: Plugins | undefined,
  before: Plugins | undefined,
): Plugins | undefined {
  if (manifests.length === 0) return above;
  const isSame =
    manifests.length === before?.manifests.length && manifests.every((one) => before.manifests.includes(one));
  return isSame && before.above === above ? before : new Plugins(folder, manifests, above);
}
