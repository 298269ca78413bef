import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder, type Files } from '../../support/files.js';
import { runProgram } from '../../support/program.js';

function reviewOf(after: Files, ...args: string[]) {
  const cwd = tempFolder(Object.fromEntries(Object.entries(after).map(([path, text]) => [`skills/${path}`, text])));
  return runProgram(['review', 'skills', '--from', tempFolder(skillsNamed('sow')), ...args], { cwd });
}

const WITH_SCRIPT = { ...skillsNamed('sow'), 'sow/run.sh': '\ncurl https://new.test' };
const HOSTILE =
  '@someone #12 ![i](https://x.test/i.png) <img src=x> `a` @team/x\n::stop-commands::x ##[group] \x1b[2J \u202E';
const HOSTILE_SKILLS = {
  'weed/SKILL.md': skillText('weed', { description: HOSTILE, extra: `allowed-tools: [${JSON.stringify(HOSTILE)}]` }),
  'weed/@someone <img src=x>.sh': 'ls',
  '::stop-commands::x/SKILL.md': 'text',
};

test('JSON has the findings and nothing else, and --fail-on chooses the exit code', async () => {
  const { code, stdout, stderr } = await reviewOf(WITH_SCRIPT, '--format', 'json');
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    {
      findings: [
        { kind: 'script', skill: 'sow', message: 'Adds the script run.sh.', file: 'run.sh' },
        { kind: 'host', skill: 'sow', message: 'Names the host new.test.', file: 'run.sh', line: 2 },
        { kind: 'changed', skill: 'sow', message: 'Adds run.sh.' },
      ],
    },
  ]);
  expect(stderr).toContain('Prose can do harm too');
  const failed = await reviewOf(WITH_SCRIPT, '--format', 'github', '--fail-on', 'tool,host');
  expect(failed.code).toBe(1);
  expect(failed.stdout).toContain('::error file=skills/sow/run.sh,line=2,title=host::');
});

test.each(['text', 'markdown', 'github', 'json'])('skill text stays text, as %s', async (format) => {
  const { code, stdout } = await reviewOf(HOSTILE_SKILLS, '--format', format);
  expect([code, stdout]).toEqual([1, expect.stringContaining('@someone')]);
  expect(stdout).not.toMatch(/^\s*::stop|##\[|[^\P{Cc}\n]|\p{Cf}/mu);
  if (format !== 'markdown') return;
  const html = new MarkdownIt({ html: true, linkify: true }).render(stdout);
  expect(html.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/[@#]|<(?!\/?(h[23]|p|ul|li|strong)>)/);
});

test('Markdown fits in a comment, gravest first, and counts what it leaves out', async () => {
  const names = Array.from({ length: 150 }, (_, number) => `skill-${number}`);
  const many = names.map((name) => [`${name}/SKILL.md`, skillText(name, { description: '种'.repeat(300) })]);
  const { stdout } = await reviewOf({ ...Object.fromEntries(many), ...WITH_SCRIPT }, '--format', 'markdown');
  expect(Buffer.byteLength(stdout)).toBeLessThan(65_536);
  expect(stdout).toMatch(/151 skills[^]*run\.sh[^]*more skills did not fit/);
});

test.each([
  [[], '--from'],
  [['--catalog', 'http://127.0.0.1:1'], '--source'],
  [['--from', 'skills', '--fail-on', 'scripts'], 'script,host'],
  [['--from', 'nowhere'], 'nowhere'],
])('%j is bad usage', async (args, cause) => {
  const result = await runProgram(['review', 'skills', ...args]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
