#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { hasCode, messageOf, UsageError } from '../contract/errors.js';
import { packageInfo } from '../contract/package-info.js';
import { addAuthoringCommands } from './authoring-commands.js';
import { addPullCommand } from './pull-command.js';
import { addReviewCommand } from './review-command.js';
import { addSearchCommand } from './search-command.js';
import { addServiceCommands } from './service-commands.js';
import { printable } from './terminal.js';

// Each command's code is loaded when it runs, so that none pays for another's start-up.
const program = new Command(packageInfo.name)
  .description('Serves Agent Skills from folders and git to AI agents.')
  .version(packageInfo.version)
  .exitOverride();

addServiceCommands(program);
addSearchCommand(program);
addPullCommand(program);
addAuthoringCommands(program);
addReviewCommand(program);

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
