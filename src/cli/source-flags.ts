import type { Command } from 'commander';

// One value at a time, since a flag that took several would swallow the folder after it.
const gather = (glob: string, earlier: string[] = []) => [...earlier, glob];

/** The flags that say which skills and files a source gives. */
export function withSelectionFlags(command: Command): Command {
  return command
    .option('--include <glob>', 'take only the skills that match, from the source’s root; repeatable', gather)
    .option('--exclude <glob>', 'leave out the skills that match; repeatable', gather)
    .option('--share <glob>', 'let skills read these files from outside their folder; repeatable', gather)
    .option('--nested', 'also take skills that lie inside other skills')
    .option('--lenient-names', 'accept a skill whose name is invalid, missing or not its folder’s');
}

/** The flags of every command that reads a config's sources. */
export function withSourceFlags(command: Command): Command {
  return withSelectionFlags(command.option('--config <file>', 'YAML config file'));
}
