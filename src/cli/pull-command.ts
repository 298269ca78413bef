import { Option, type Command } from 'commander';
import type { PullFlags } from './pull.js';

const HELP = `
With no address and no selection, it repeats the lock's selection at today's revisions.
The key comes from SKILL_CATALOG_TOKEN. It goes only to an address that you have given,
here or in SKILL_CATALOG_URL, which overrides the lock's.`;

export function addPullCommand(program: Command): void {
  program
    .command('pull')
    .description('write a catalog’s skills to a folder, and their revisions to a lock file')
    .argument('[url]', 'the catalog’s address (default: the lock’s)')
    .argument('[name...]', 'only these skills, and those that they link to')
    .option('--add', 'add the names to the lock’s selection, in place of replacing it')
    .option('--to <dir>', 'the folder that gets the skills (default: the lock’s)')
    .addOption(
      new Option(
        '--layout <layout>',
        'a folder for each name, or the paths of the source (default: the lock’s, or flat)',
      ).choices(['flat', 'source']),
    )
    .option('--collection <id>', 'only this collection')
    .option('--source <id>', 'only this source')
    .option('--lock <file>', 'the lock file', 'skill-catalog.lock.json')
    .option('--frozen', 'give exactly the locked revisions or fail, and leave the lock alone')
    .option('--check', 'change nothing, and exit 1 if anything would change')
    .option('--force', 'replace or remove folders even if they were edited or not written by pull')
    .addHelpText('after', HELP)
    .action(async (first: string | undefined, rest: string[], flags: PullFlags) =>
      (await import('./pull.js')).runPull(first === undefined ? [] : [first, ...rest], flags),
    );
}
