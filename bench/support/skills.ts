import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const FILE_PATH = 'references/guide.md';

const TEAMS = 40;
const VOCABULARY = 20_000;
const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));

/** Made-up words, a few common and most rare, as in real text. The same seed gives the same text. */
export function prose(seed: number, length: number): string {
  let state = seed + 1;
  let text = '';
  while (text.length < length) {
    state = (state * 48_271) % 2_147_483_647;
    for (let rank = Math.floor(VOCABULARY ** ((state % 10_007) / 10_007)); rank > 0; rank >>= 5)
      text += SYLLABLES[rank % SYLLABLES.length];
    text += state % 13 === 0 ? '. ' : ' ';
  }
  return text.slice(0, length);
}

export const skillName = (number: number): string => `skill-${number}`;
export const skillFolder = (root: string, number: number): string =>
  join(root, `team-${number % TEAMS}`, skillName(number));

/** A description of 250 characters, 6 KB of instructions and a 4 KB file. Both texts start with their edition. */
export function writeSkill(root: string, number: number, edition = 0): void {
  const folder = skillFolder(root, number);
  const frontmatter = `name: ${skillName(number)}\ndescription: Use ${prose(number, 245)}.\nlicense: MIT\nmetadata:\n  owner: team-${number % TEAMS}`;
  const text = (seed: number, length: number) => `Edition ${edition}\n${prose(seed, length)}`.slice(0, length);
  mkdirSync(join(folder, 'references'), { recursive: true });
  writeFileSync(join(folder, 'SKILL.md'), `---\n${frontmatter}\n---\n\n${text(number + 1e6, 6000)}\n`);
  writeFileSync(join(folder, FILE_PATH), text(number + 2e6, 4096));
}

/** A folder that is removed when the process ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'skill-catalog-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** As a source, the folder has the id "skills". */
export function makeCatalog(count: number): string {
  const root = join(scratchFolder(), 'skills');
  for (let number = 0; number < count; number++) writeSkill(root, number);
  return root;
}

/** Commits all that is in the folder, which becomes a repository if it is not one yet. */
export function commitAll(root: string): void {
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.autoDetach=false'];
  const git = (...args: string[]) =>
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: root, stdio: 'pipe' });
  git('init', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '-m', 'Change skills');
}
