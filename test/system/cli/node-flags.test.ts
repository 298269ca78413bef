import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NODE_FLAGS } from '../../../src/cli/node-flags.js';
import { PROJECT, startProgram } from '../../support/program.js';
import { send } from '../../support/service.js';

test('the image gives Node the same flags', () => {
  const entrypoint = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(readFileSync(`${PROJECT}Dockerfile`, 'utf8'))![1]);
  expect(entrypoint).toEqual(expect.arrayContaining(NODE_FLAGS));
});

test.runIf('execve' in process && process.platform === 'linux')(
  'serve takes the flags in its own process, and says nothing of it',
  async () => {
    const { child, url, output } = await startProgram([]);
    expect(readFileSync(`/proc/${child.pid}/cmdline`, 'utf8').split('\0')).toEqual(expect.arrayContaining(NODE_FLAGS));
    expect([(await send(url, '/skills')).status, output.stderr]).toEqual([200, '']);
  },
);
