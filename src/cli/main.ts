#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { hasCode, messageOf } from '../contract/errors.js';
import { packageInfo } from '../contract/package-info.js';
import { addAuthoringCommands } from './authoring-commands.js';
import type { SearchFlags } from './search.js';
import type { Flags } from './settings.js';
import { printable, UsageError } from './terminal.js';

// Each command's code is loaded when it runs, so that none pays for another's start-up.
const program = new Command(packageInfo.name)
  .description('Serves Agent Skills from folders and git to AI agents.')
  .version(packageInfo.version)
  .exitOverride();

program
  .command('serve')
  .description('serve skills over HTTP')
  .argument('[source...]', 'folders, or git URLs with an optional #ref (default: the config’s sources, else ./skills)')
  .option('--host <address>', 'address to listen on (default: 127.0.0.1)')
  .option('--port <number>', 'port to listen on; 0 takes a free one (default: 8080)')
  .option('--config <file>', 'YAML config file')
  .option('--log-level <level>', 'trace, debug, info, warn, error, fatal or silent (default: info)')
  .option('--lenient-names', 'serve a skill whose name differs from its folder’s')
  .option('--cache-dir <folder>', 'where git clones are kept (default: the user’s cache folder)')
  .option('--poll <seconds>', 'how often to fetch and rescan; 0 for never (default: 60)')
  .option('--git-timeout <seconds>', 'how long a git remote may stay silent (default: 30)')
  .option('--preload', 'build the search index and archive digests before reporting ready')
  .option('--allow-unauthenticated', 'serve beyond loopback with no access rules')
  .action(async (sources: string[], flags: Flags) => (await import('./serve.js')).serve(sources, flags));

program
  .command('search')
  .description('print the ranking that the server would give')
  .argument('<task>', 'what the agent is asked to do')
  .argument('[folder...]', 'where the skills are (default: the config’s sources, else ./skills)')
  .addOption(new Option('--format <format>', 'how to print').choices(['text', 'json']).default('text'))
  .option('--limit <count>', 'most results (default: 10)')
  .option('--budget <tokens>', 'keep the leading results whose prompt block fits')
  .option('--config <file>', 'YAML config file')
  .option('--lenient-names', 'include a skill whose name differs from its folder’s')
  .action(async (task: string, folders: string[], flags: SearchFlags) =>
    (await import('./search.js')).search(task, folders, flags),
  );

addAuthoringCommands(program);

program
  .command('key')
  .description('make an API key, and the config entry that holds its hash')
  .argument('<id>', 'names the caller in the log')
  .option('--group <name...>', 'groups that the key belongs to')
  .action(async (id: string, flags: { group?: string[] }) => (await import('./key.js')).printKey(id, flags));

// A reader that has gone, as after `| head`, is no failure of the command.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`${packageInfo.name}: ${printable(messageOf(error))}`);
    process.exitCode = error instanceof UsageError || hasCode(error, 'invalid_request') ? 2 : 1;
  }
}
