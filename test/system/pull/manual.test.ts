import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { readLock } from '../../../src/pull/lock.js';
import { keyFor } from '../../access/company.js';
import { treeOf } from '../../client/tree.js';
import { LOCK } from '../../pull/project.js';
import { tempFolder } from '../../support/files.js';
import { MAIN, PROJECT } from '../../support/program.js';
import { startService } from '../../support/service.js';

const MANUAL = readFileSync(`${PROJECT}docs/pull.md`, 'utf8');
const sample = (language: string) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'ms').exec(MANUAL)[1];

it('the commands and the Dockerfile’s steps of the page on pull work, with a key', async () => {
  const access = { keys: [keyFor('build', 'builders')], rules: [{ groups: ['builders'], allow: ['*/*'] }] };
  const { url } = await startService({ sources: [{ id: 'skills', dir: `${PROJECT}skills` }], access });
  const shell = (cwd: string, script: string) => {
    const local = script.replace(/http:\/\/127.0.0.1:8080|https:\/\/skills.example.com/g, url);
    const env = { ...process.env, SKILL_CATALOG_CACHE_DIR: tempFolder(), SKILL_CATALOG_TOKEN: 'build-key' };
    const command = `skill-catalog() { "${process.execPath}" "${MAIN}" "$@"; }`;
    return promisify(execFile)('bash', ['-ec', `${command}\n${local}`], { cwd, env });
  };
  const [project, stage] = [tempFolder(), tempFolder()];
  await shell(project, sample('sh'));
  expect(readdirSync(join(project, 'agent-skills'))).toEqual(['database-migration', 'release-check']);

  cpSync(join(project, LOCK), join(stage, LOCK));
  const [, variable, step] = /^ENV (.*)[^]*^RUN --mount=\S+ (.*)/m.exec(sample('dockerfile'));
  await shell(stage, `export ${variable}\n${step}`);
  expect(treeOf(join(stage, 'pulled'))).toEqual(treeOf(join(project, 'agent-skills')));
});

it('its lock is one that pull reads', async () => {
  const { skills } = await readLock(join(tempFolder({ [LOCK]: sample('json') }), LOCK));
  expect([...skills.keys()]).toEqual(['release-check']);
});
