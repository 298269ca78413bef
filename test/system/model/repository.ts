import type { Files } from '../../support/files.js';
import type { Random } from './random.js';

export const NAMES = ['plan', 'pay', 'memo'];
export const INNER_NAME = 'inner';
export const PLUGINS = ['hr', 'pub', 'ops'];

interface Skill {
  name: string;
  plugin?: string;
  description: string;
  body: string;
  guide: string;
  isBroken?: boolean;
  /** Its SKILL.md has been renamed, so it is no skill, and its files are nobody's. */
  isDisabled?: boolean;
  inner?: Skill;
}

/** One skill in one commit: where it lies, and the files that are meant for its readers. */
export interface Placement {
  source: string;
  plugin?: string;
  name: string;
  body: string;
  isBroken: boolean;
  hadBrokenManifest: boolean;
  /** By the path under which the skill lists it. */
  files: Record<string, string>;
  inner?: Placement;
}

// No folder has its plugin's name, so a manifest is all that ties the two.
const folderOf = (plugin?: string) => (plugin ? `plugins/team-${PLUGINS.indexOf(plugin)}/` : '');
const pathOf = ({ plugin, name }: Skill) => `${folderOf(plugin)}skills/${name}`;
const labelOf = ({ plugin, name }: Skill) => (plugin ? `${plugin}:${name}` : name);
const under = <Content>(folder: string, files: Record<string, Content>) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

function filesOf({ name, description, body, guide, isBroken, isDisabled, inner }: Skill): Record<string, string> {
  const frontmatter = `name: ${name}\n${isBroken ? 'summary' : 'description'}: Does the work of ${description}.`;
  return {
    [isDisabled ? 'SKILL.disabled.md' : 'SKILL.md']: `---\n${frontmatter}\n---\n\nSteps of ${body}\n`,
    'guide.md': `Guide of ${guide}\n`,
    ...(inner && under(INNER_NAME, filesOf(inner))),
  };
}

/** What a source's repository holds, and the commits that can happen to it. */
export class Repository {
  skills: Skill[] = [];
  /** The marker of each plugin's shared file. Under '' is that of the file in no plugin. */
  readonly shared = new Map<string, string>();
  readonly brokenManifests = new Set<string>();
  readonly links = new Map<string, string>();

  constructor(
    readonly id: string,
    readonly layout: 'manifests' | 'marketplace',
    private readonly random: Random,
  ) {
    for (let count = 0; count < 5; count++) this.changes.add();
    for (const plugin of random.some([...PLUGINS, ''], 1 + random.below(2))) this.shared.set(plugin, random.marker());
    this.changes.nest();
  }

  #newSkill(name: string, plugin?: string): Skill {
    const { marker } = this.random;
    return { name, plugin, description: marker(), body: marker(), guide: marker() };
  }

  #freePlugin(name: string) {
    const free = [...PLUGINS, undefined].filter(
      (each) => !this.skills.some((skill) => skill.name === name && skill.plugin === each),
    );
    return free.length > 0 ? { plugin: this.random.pick(free) } : undefined;
  }

  #withSkill(change: (skill: Skill) => string | undefined) {
    return () => {
      const skill = this.random.pick(this.skills);
      const label = skill && labelOf(skill);
      const done = skill && change(skill);
      return done && `${label}: ${done}`;
    };
  }

  /** Each says what it did, or gives undefined if it could not be done. */
  readonly changes = {
    add: () => {
      const name = this.random.pick(NAMES);
      const place = this.#freePlugin(name);
      if (!place) return undefined;
      this.skills.push(this.#newSkill(name, place.plugin));
      return `${labelOf(this.skills.at(-1))}: add`;
    },
    edit: this.#withSkill((skill) => {
      const part = this.random.pick(['description', 'body', 'guide']);
      const target = skill.inner && this.random.chance(40) ? skill.inner : skill;
      target[part] = this.random.marker();
      return `edit the ${part}${target === skill ? '' : ' of the inner skill'}`;
    }),
    move: this.#withSkill((skill) => {
      const place = this.#freePlugin(skill.name);
      return place && `move to ${labelOf(Object.assign(skill, place))}`;
    }),
    copy: this.#withSkill((skill) => {
      const namesake = this.random.pick(this.skills.filter((each) => each.name === skill.name && each !== skill));
      const place = namesake ? { plugin: namesake.plugin } : this.#freePlugin(skill.name);
      const copy = { ...structuredClone(skill), ...place };
      this.skills = [...this.skills.filter((each) => each !== namesake), copy];
      return `copy to ${labelOf(copy)}`;
    }),
    delete: this.#withSkill((skill) => {
      const withNamesakes = this.random.chance(40);
      this.skills = this.skills.filter((each) => (withNamesakes ? each.name !== skill.name : each !== skill));
      return withNamesakes ? 'delete, with its namesakes' : 'delete';
    }),
    break: this.#withSkill((skill) => {
      skill.isBroken = !skill.isBroken;
      return skill.isBroken ? 'break' : 'mend';
    }),
    disable: this.#withSkill((skill) => {
      if (skill.inner) return undefined;
      skill.isDisabled = !skill.isDisabled;
      return skill.isDisabled ? 'rename SKILL.md to SKILL.disabled.md' : 'enable';
    }),
    nest: this.#withSkill((skill) => {
      if (skill.isDisabled) return undefined;
      skill.inner = skill.inner ? undefined : this.#newSkill(INNER_NAME);
      return skill.inner ? 'add an inner skill' : 'delete the inner skill';
    }),
    link: this.#withSkill((skill) => {
      const plugin = this.random.pick(PLUGINS);
      if (skill.inner) return undefined;
      this.links.set(plugin, pathOf(skill));
      return `link to it from ${plugin}, under another name`;
    }),
    share: () => {
      const plugin = this.random.pick([...PLUGINS, '']);
      const isRemoved = this.random.chance(50) && this.shared.delete(plugin);
      if (!isRemoved) this.shared.set(plugin, this.random.marker());
      return `${isRemoved ? 'delete' : 'write'} the shared file of ${plugin || 'no plugin'}`;
    },
    manifest: () => {
      const manifest = this.layout === 'marketplace' ? 'marketplace' : this.random.pick(PLUGINS);
      if (this.brokenManifests.size === 0) return `break the manifest of ${[...this.brokenManifests.add(manifest)]}`;
      this.brokenManifests.clear();
      return 'mend the manifest';
    },
  };

  #sharedFiles(plugins: string[]): Record<string, string> {
    const present = [...this.shared].filter(([plugin]) => plugins.includes(plugin));
    return Object.fromEntries(
      present.map(([plugin, marker]) => [`${folderOf(plugin)}NOTES.md`, `Notes of ${marker}\n`]),
    );
  }

  #manifests(): Files {
    const json = (id: string, value: object) =>
      JSON.stringify(value).replace(/}$/, this.brokenManifests.has(id) ? ',}' : '}');
    const plugins = PLUGINS.map((name) => ({ name, source: `./${folderOf(name)}` }));
    if (this.layout === 'marketplace')
      return { '.claude-plugin/marketplace.json': json('marketplace', { name: 'all', plugins }) };
    return Object.fromEntries(
      PLUGINS.map((name) => [`${folderOf(name)}.claude-plugin/plugin.json`, json(name, { name })]),
    );
  }

  /** The whole working tree. */
  files(): Files {
    const links = [...this.links].map(([plugin, path]) => [
      `${folderOf(plugin)}skills/alias`,
      { symlink: `../../../${path}` },
    ]);
    return Object.assign(
      this.#manifests(),
      this.#sharedFiles([...PLUGINS, '']),
      Object.fromEntries(links),
      ...this.skills.map((skill) => under(pathOf(skill), filesOf(skill))),
    );
  }

  placements(): Placement[] {
    const placed = (skill: Skill, plugin?: string): Placement => ({
      source: this.id,
      plugin,
      name: skill.name,
      body: skill.body,
      isBroken: skill.isBroken === true,
      hadBrokenManifest: this.brokenManifests.size > 0,
      files: { ...filesOf(skill), ...under('_shared', this.#sharedFiles([plugin, ''])) },
      inner: skill.inner && placed(skill.inner, plugin),
    });
    const outer = this.skills.filter(({ isDisabled }) => !isDisabled).map((skill) => placed(skill, skill.plugin));
    return outer.flatMap((placement) => (placement.inner ? [placement, placement.inner] : placement));
  }
}
