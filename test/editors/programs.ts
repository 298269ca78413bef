import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { tempFolder, writeFiles } from '../support/files.js';

const execute = promisify(execFile);

const PACKAGES = [
  '@anthropic-ai/claude-code@2.1.358',
  '@openai/codex@0.177.3',
  '@google/gemini-cli@0.72.0',
  '@github/copilot@1.0.102',
  'skills@1.7.1',
];
const NEEDS_NEWER_NODE = Number(process.versions.node.split('.')[0]) < 22;

const OFFLINE = {
  DO_NOT_TRACK: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  COPILOT_OFFLINE: 'true',
  COPILOT_AUTO_UPDATE: 'false',
  npm_config_offline: 'true',
};

const OFFLINE_SETTINGS = {
  '.codex/config.toml':
    'check_for_update_on_startup = false\n[analytics]\nenabled = false\n[feedback]\nenabled = false\n',
  '.gemini/settings.json': JSON.stringify({
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  }),
};

export async function installPrograms(folder: string) {
  writeFiles(folder, { 'package.json': '{}' });
  const node = NEEDS_NEWER_NODE ? [`node-${process.platform}-${process.arch}@22.24.0`] : [];
  await execute('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...PACKAGES, ...node], {
    cwd: folder,
  });
  // The one install script that is needed: it puts the program for this platform in place.
  await execute(process.execPath, ['install.cjs'], { cwd: join(folder, 'node_modules/@anthropic-ai/claude-code') });
}

/** An empty home folder in which the programs run offline, with nothing of the real user's. */
export function newLaptop(programs: string) {
  const home = tempFolder(OFFLINE_SETTINGS);
  const PATH = join(programs, 'node_modules', '.bin') + delimiter + process.env.PATH;
  const env = { ...OFFLINE, PATH, HOME: home, GIT_TERMINAL_PROMPT: '0', NO_COLOR: '1' };
  const run = async (program: string, ...args: string[]) => {
    const running = execute(program, args, { cwd: home, env, timeout: 120_000 });
    // Gemini CLI shows what an update changes, and asks whether to go on.
    running.child.stdin?.on('error', () => undefined).end('y\n');
    return (await running).stdout;
  };
  return { home, run };
}
