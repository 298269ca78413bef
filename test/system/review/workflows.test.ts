import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { soundSkill } from '../../authoring/support.js';
import { sha256, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { MAIN, PROJECT } from '../../support/program.js';
import { startService } from '../../support/service.js';

const run = promisify(execFile);
const manual = readFileSync(`${PROJECT}docs/review.md`, 'utf8');
const [CHECK, UPDATE] = Array.from(manual.matchAll(/```yaml\n([^]*?)```/g), ([, text]) => text);

/** Runs a workflow's commands as a runner would. `npx` stands for the installed package, and `gh` notes its arguments. */
async function runJob(workflow: string, cwd: string, variables: object) {
  const temp = tempFolder({
    npx: `#!/bin/sh\n[ "$1 $2" = '--no skill-catalog' ] || exit 9\nshift 2\nexec '${process.execPath}' '${MAIN}' "$@"`,
    gh: '#!/bin/sh\necho "gh $*"\nshift $(($# - 1))\ncat "$1"',
  });
  for (const program of ['npx', 'gh']) chmodSync(join(temp, program), 0o755);
  const [job] = Object.values<{ env: object; steps: { run?: string; env?: object }[] }>(parse(workflow).jobs);
  let stdout = '';
  for (const step of job.steps.filter((each) => each.run && each.run !== 'npm ci')) {
    const given = Object.keys({ ...job.env, ...step.env }).map((name) => [name, variables[name]]);
    const runner = { PATH: `${temp}:${process.env.PATH}`, HOME: temp, RUNNER_TEMP: temp };
    const env = { ...runner, ...Object.fromEntries(given) };
    const result = await run('bash', ['-eo', 'pipefail', '-c', step.run], { cwd, env }).catch((failure) => failure);
    stdout += result.stdout;
    if (result.code) return { code: result.code, stdout, stderr: result.stderr };
  }
  return { code: 0, stdout };
}

test('both workflows pass actionlint', async () => {
  const cwd = tempFolder({ 'check.yml': CHECK, 'update.yml': UPDATE });
  expect((await run('actionlint', ['check.yml', 'update.yml'], { cwd })).stdout).toBe('');
});

test('the pull request check passes what is served, and fails a skill that takes another team’s name', async () => {
  const billing = makeRepository({ 'invoice/SKILL.md': soundSkill('invoice') });
  const { url } = await startService({
    sources: [
      { id: 'billing', git: billing.url },
      { id: 'support', dir: tempFolder({ 'refund/SKILL.md': soundSkill('refund') }) },
    ],
    access: {
      keys: [{ id: 'ci', sha256: sha256('key'), groups: ['ci'] }],
      rules: [{ groups: ['ci'], allow: ['*/*'] }],
    },
  });
  const check = () => runJob(CHECK, billing.folder, { CATALOG: url, SKILL_CATALOG_TOKEN: 'key' });
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/No skill changes[^]*token may see/) });
  billing.git('switch', '--create', 'proposal');
  billing.commit({ 'refund/SKILL.md': soundSkill('refund') });
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('::error file=refund/SKILL.md,title=clash::'),
  });
});

test('the scheduled job proposes a newer ref once, with the review as its text', async () => {
  const upstream = makeRepository({ 'sow/SKILL.md': soundSkill('sow') });
  const configAt = (commit) => `sources:\n  - id: vendor\n    git: ${upstream.url}\n    ref: ${commit} # vendor`;
  const config = makeRepository({ 'catalog.yaml': configAt(upstream.git('rev-parse', 'HEAD')) });
  const propose = () => {
    const checkout = tempFolder();
    config.git('clone', config.url, checkout);
    return runJob(UPDATE, checkout, { UPSTREAM: upstream.url });
  };
  expect(await propose()).toEqual({ code: 0, stdout: '' });

  const newer = upstream.commit({
    'sow/SKILL.md': soundSkill('sow', { extra: 'allowed-tools: Bash', body: 'a\u202E' }),
  });
  expect(await propose()).toMatchObject({ code: 0, stdout: expect.stringMatching(/gh pr create[^]*tool: Adds Bash/) });
  expect(config.git('show', `vendor-${newer}:catalog.yaml`)).toBe(configAt(newer));
  expect(await propose()).toMatchObject({ code: 0, stdout: expect.not.stringContaining('gh pr create') });
});
