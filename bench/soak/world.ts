import { randomInt } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hashKey, makeKey } from '../../src/access/keys.js';
import { commitAll, makeCatalog, prose, scratchFolder, skillFolder, skillName, writeSkill } from '../support/skills.js';

export const SKILLS = 1000;
const BUSY_SKILLS = 20;
export const PLUGINS = ['bakery', 'garden'];
export const PLUGIN_SKILLS = ['plan', 'order', 'report'];
/** In the name and the text of the one skill that the agents may never see. */
export const SECRET = 'takeover';

// Changes and half of the traffic go to the same few skills, so that they meet.
export const busySkill = (): number => randomInt(BUSY_SKILLS);
export const anySkill = (): string => skillName(randomInt(2) === 0 ? busySkill() : randomInt(SKILLS));

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const skillText = (name: string, body: string) => `---\nname: ${name}\ndescription: Use to ${name}.\n---\n\n${body}\n`;

/** The sources and the config that a soak keeps changing. */
export class World {
  readonly key = makeKey();
  /** The proxy keeps each on one replica. */
  readonly editorKeys = [makeKey(), makeKey(), makeKey()];
  readonly operatorKey = makeKey();
  readonly configFile = join(scratchFolder(), 'config.yaml');
  edition = 0;
  configs = 0;
  readonly #repository = makeCatalog(SKILLS);
  readonly #folder = makeCatalog(SKILLS);
  readonly #passing = makeCatalog(BUSY_SKILLS);

  constructor(private readonly baseUrl: string) {
    for (const plugin of PLUGINS) this.#writePlugin(plugin);
    write(join(this.#repository, SECRET, 'SKILL.md'), skillText(SECRET, `The ${SECRET} steps.`));
    commitAll(this.#repository);
    commitAll(this.#passing);
    this.changeConfig();
  }

  /** A commit to a skill and to a plugin, and in the folder an edit, an addition and a deletion. */
  changeSkills(): void {
    const edition = ++this.edition;
    writeSkill(this.#repository, busySkill(), edition);
    if (edition % 5 === 0) this.#writePlugin(PLUGINS[edition % PLUGINS.length]!);
    commitAll(this.#repository);
    writeSkill(this.#folder, busySkill(), edition);
    writeSkill(this.#folder, SKILLS + edition);
    rmSync(skillFolder(this.#folder, SKILLS + edition - 1), { recursive: true, force: true });
  }

  /** One config hides the secret by a denial and the next by a rule, so a mix of the two would show it. */
  changeConfig(): void {
    const isDenied = ++this.configs % 2 === 0;
    const passing = { id: 'passing', git: pathToFileURL(this.#passing).href };
    const config = {
      baseUrl: this.baseUrl,
      poll: 2,
      sources: [
        { id: 'team', git: pathToFileURL(this.#repository).href, share: ['plugins/*/NOTES.md'] },
        { id: 'local', dir: this.#folder },
        ...(isDenied ? [passing] : []),
      ],
      deny: isDenied ? [{ name: SECRET }] : [],
      collections: [
        { id: 'desk', skills: [`team/${SECRET}`, 'team/skill-1', 'team/skill-2', 'team/skill-3', 'team/*:*'] },
      ],
      access: {
        keys: [
          ...[this.key, ...this.editorKeys].map((key, at) => ({
            id: `agent-${at}`,
            sha256: hashKey(key),
            groups: ['agents'],
          })),
          { id: 'operator', sha256: hashKey(this.operatorKey), groups: ['operators'] },
        ],
        rules: [
          { groups: ['agents'], allow: isDenied ? ['*/*'] : ['*/skill-*', 'team/*:*'] },
          { groups: ['operators'], allow: ['*/*'], operator: true },
        ],
      },
    };
    writeFileSync(`${this.configFile}.new`, JSON.stringify(config));
    renameSync(`${this.configFile}.new`, this.configFile);
  }

  /** Its skills and the file that they share all start with the edition. */
  #writePlugin(plugin: string): void {
    const root = join(this.#repository, 'plugins', plugin);
    const text = `Edition ${this.edition}\n${plugin} ${prose(this.edition, 500)}`;
    write(join(root, '.claude-plugin/plugin.json'), JSON.stringify({ name: plugin }));
    write(join(root, 'NOTES.md'), text);
    for (const name of PLUGIN_SKILLS) write(join(root, 'skills', name, 'SKILL.md'), skillText(name, text));
  }
}
