// Loaded with --import. Kills its process just before the rename or removal whose number KILL_AT_STEP gives.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let left = Number(process.env.KILL_AT_STEP);

for (const [owner, name] of [
  [fs, 'renameSync'],
  [fs.promises, 'rename'],
  [fs.promises, 'rm'],
  [fs.promises, 'rmdir'],
]) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
syncBuiltinESMExports();
