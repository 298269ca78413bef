import { InvalidArgumentError, Option, type Command } from 'commander';
import { FAILING_BY_DEFAULT, KINDS, type Kind } from '../review/finding.js';
import type { ReviewFlags } from './review.js';
import { withSelectionFlags } from './source-flags.js';

const HELP = `
Examples:
  skill-catalog review URL#main --from URL#<pinned commit>
  skill-catalog review . --catalog https://skills.example.com --source billing

The key for --catalog comes from SKILL_CATALOG_TOKEN.`;

function kinds(text: string, earlier: readonly Kind[]): Kind[] {
  const words = text.split(/[,\s]+/).filter((word) => word !== '' && word !== 'none');
  const known = KINDS.filter((kind) => words.includes(kind));
  if (text.trim() === '' || known.length < new Set(words).size)
    throw new InvalidArgumentError(`Write none, or some of ${KINDS.join(',')}.`);
  return earlier === FAILING_BY_DEFAULT ? known : [...earlier, ...known];
}

export function addReviewCommand(program: Command): void {
  const command = program
    .command('review')
    .description('say what a change to a source would give agents that they do not have now')
    .argument('<source>', 'the folder or git address after the change')
    .option('--from <source>', 'the folder or git address before the change')
    .option('--catalog <url>', 'compare with what this catalog serves, and with its other sources')
    .option('--source <id>', 'with --catalog: the id that the source has there')
    .addOption(
      new Option('--format <format>', 'how to print').choices(['text', 'markdown', 'github', 'json']).default('text'),
    )
    .addOption(
      new Option('--fail-on <kinds>', 'exit 1 for these kinds of finding, or for none')
        .argParser(kinds)
        .default(FAILING_BY_DEFAULT, FAILING_BY_DEFAULT.join(',')),
    );
  withSelectionFlags(command)
    .addHelpText('after', HELP)
    .action(async (source: string, flags: ReviewFlags) => (await import('./review.js')).runReview(source, flags));
}
