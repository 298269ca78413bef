import type { Command } from 'commander';
import type { Flags } from '../config/resolve.js';
import type { CheckFlags } from './check.js';
import type { KeyFlags } from './key.js';
import { restartWithFlags } from './node-flags.js';
import { withSourceFlags } from './source-flags.js';

/** `check` takes all that `serve` does, so that the very same command line can be tried first. */
function withServeArguments(command: Command): Command {
  return withSourceFlags(command)
    .argument(
      '[source...]',
      'folders, or git URLs with an optional #ref (default: the config’s sources, else ./skills)',
    )
    .option('--host <address>', 'address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'port to listen on; 0 takes a free one (default: 8080)')
    .option('--log-level <level>', 'trace, debug, info, warn, error, fatal or silent (default: info)')
    .option('--cache-dir <folder>', 'where git clones are kept (default: the user’s cache folder)')
    .option('--poll <seconds>', 'how often to fetch and rescan; 0 for never (default: 60)')
    .option('--git-timeout <seconds>', 'how long a git remote may stay silent (default: 30)')
    .option('--preload', 'build the search index and archive digests before reporting ready')
    .option('--allow-unauthenticated', 'serve beyond loopback with no access rules');
}

export function addServiceCommands(program: Command): void {
  withServeArguments(program.command('serve'))
    .description('serve skills over HTTP')
    .action(async (sources: string[], flags: Flags) => {
      restartWithFlags();
      await (await import('./serve.js')).serve(sources, flags);
    });

  withServeArguments(program.command('check'))
    .description('try a config before it is deployed: its keys, variables, sources and patterns')
    .option('--offline', 'fetch nothing, and judge git sources by what the cache holds')
    .action(async (sources: string[], flags: CheckFlags) => (await import('./check.js')).check(sources, flags));

  program
    .command('key')
    .description('make an API key, and the config entry that holds its hash')
    .argument('<id>', 'names the caller in the log')
    .option('--group <name...>', 'groups that the key belongs to')
    .option('--expires <when>', 'its last day in UTC, as 2030-01-31, or a time with its zone (default: never)')
    .action(async (id: string, flags: KeyFlags) => (await import('./key.js')).printKey(id, flags));
}
