import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { PROJECT, startProgram } from '../support/program.js';

it('runs the example agent through search, activation and a read of the shipped skills', async () => {
  const { url, logs } = await startProgram([]);
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/agent.mjs', 'is my release ready?'], {
    cwd: PROJECT,
    env: { SKILL_CATALOG_URL: url },
  });
  expect(stdout).toMatch(/^search_skills .*\nactivate_skill {"name":"release-check"}.*\nread_skill_resource /);
  expect(stdout).toContain(readFileSync(`${PROJECT}skills/release-check/references/checklist.md`, 'utf8'));
  await expect
    .poll(() => logs().flatMap(({ route }) => route ?? []))
    .toEqual(['/search', '/skills/:name', '/skills/:name/resources/*']);
});
