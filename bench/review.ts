import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDataset } from './routing/dataset.js';
import { MACHINE, median, table } from './support/figures.js';
import { MAIN, startService } from './support/servers.js';
import { commitAll, scratchFolder } from './support/skills.js';

const TEAMS = 40;
const REPEATS = 3;

const { skills, requests } = readDataset(process.argv[2], 'npm run bench:review --');
const root = scratchFolder();
const teamOf = (number: number) => `team-${number % TEAMS}`;

for (const [number, { name, description, body }] of skills.entries()) {
  const folder = join(root, teamOf(number), name);
  const own = requests
    .filter(({ relevant }) => relevant[0] === name)
    .map(({ query }) => ({ query, should_trigger: true }));
  mkdirSync(join(folder, 'evals'), { recursive: true });
  writeFileSync(
    join(folder, 'SKILL.md'),
    `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${body}`,
  );
  if (own.length > 0) writeFileSync(join(folder, 'evals/eval_queries.json'), JSON.stringify(own));
}
const teams = Array.from({ length: TEAMS }, (_, number) => join(root, teamOf(number)));
for (const team of teams) commitAll(team);

const CHANGES: Record<string, (skillFile: string) => void> = {
  'Its instructions': (file) => appendFileSync(file, '\nOne more step.\n'),
  'Its description': (file) =>
    writeFileSync(file, readFileSync(file, 'utf8').replace('description: "', '$&Reviews code. ')),
  'It is deleted': (file) => rmSync(file),
};

const rows: string[][] = [];
for (const [title, change] of Object.entries(CHANGES)) {
  const checkout = join(scratchFolder(), teamOf(0));
  cpSync(teams[0]!, checkout, { recursive: true });
  change(join(checkout, skills[0]!.name, 'SKILL.md'));
  const server = await startService('--cache-dir', join(root, 'cache'), ...teams.map((team) => `file://${team}`));
  const args = [
    MAIN,
    'review',
    checkout,
    '--catalog',
    server.url,
    '--source',
    teamOf(0),
    '--fail-on',
    'none',
    '--format',
    'json',
  ];
  const [first, ...later] = Array.from({ length: 1 + REPEATS }, () => {
    const started = performance.now();
    const { findings } = JSON.parse(execFileSync(process.execPath, args, { stdio: 'pipe' }).toString()) as {
      findings: [];
    };
    return { seconds: (performance.now() - started) / 1000, findings: findings.length };
  });
  rows.push([
    title,
    String(first!.findings),
    first!.seconds.toFixed(1),
    median(later.map(({ seconds }) => seconds)).toFixed(1),
  ]);
  await server.stop();
}

console.log(`${MACHINE}. ${skills.length} skills in ${TEAMS} git sources, with ${requests.length} example requests.\n`);
console.log(table(['One skill changes', 'Findings', 'Seconds, first after a start', 'Seconds, later'], rows));
