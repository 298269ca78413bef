import { clipped } from '../contract/text.js';
import { KINDS, type ReviewFinding, type Kind } from '../review/finding.js';
import { annotation, inert, paint, printJson } from './report.js';
import { plural } from './terminal.js';

export type ReviewFormat = 'text' | 'markdown' | 'github' | 'json';

type LocatedFinding = ReviewFinding & { location?: string };

interface Report {
  format: ReviewFormat;
  findings: LocatedFinding[];
  /** What the review could not see, and what it is not. */
  notes: string[];
  failOn: readonly Kind[];
  /** The locations are files below the working folder. */
  isCheckedOut: boolean;
}

/** GitHub refuses a comment of over 65,536 characters. */
const MAX_MARKDOWN_BYTES = 60_000;
const MAX_MARKDOWN_LINE = 600;
const MAX_LINES_OF_KIND = 10;
const MAX_NAMED_SKILLS = 3;

/** Every skill that differs has one of these, so they do not single a skill out. */
const isRoutine = ({ kind }: ReviewFinding) => kind === 'added' || kind === 'removed' || kind === 'changed';

const placeOf = ({ location, line }: LocatedFinding) => (line === undefined ? location : `${location}:${line}`);

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()];
}

function summaryOf(findings: LocatedFinding[]): string {
  if (findings.length === 0) return 'No skill changes.';
  const counts = KINDS.map((kind) => ({ kind, count: findings.filter((each) => each.kind === kind).length }));
  const listed = counts.filter(({ count }) => count > 0).map(({ kind, count }) => `${count} ${kind}`);
  return `${plural(new Set(findings.map(({ skill }) => skill)).size, 'skill')}: ${listed.join(', ')}.`;
}

/** A shared file's finding comes with each skill that gets the file, and is told once. */
function withoutRepeats(findings: LocatedFinding[]): LocatedFinding[] {
  const keyOf = ({ kind, skill, location = skill, line, message }: LocatedFinding) =>
    `${kind} ${location} ${line} ${message}`;
  return groupBy(findings, keyOf).map(([first, ...rest]) => {
    const names = rest.slice(0, MAX_NAMED_SKILLS).map(({ skill }) => skill);
    const more = rest.length > names.length ? ` and ${rest.length - names.length} more` : '';
    return rest.length > 0 ? { ...first!, message: `${first!.message} Also for ${names.join(', ')}${more}.` } : first!;
  });
}

/** Documentation names hosts by the dozen, so those of one file share a line. */
function withHostsJoined(findings: LocatedFinding[]): LocatedFinding[] {
  const groups = groupBy(findings, (each) => (each.host === undefined ? each : `${each.skill} ${each.file}`));
  return groups.map(([first, ...rest]) => {
    if (rest.length === 0) return first!;
    const hosts = [first!, ...rest].map(({ host }) => host).join(', ');
    return { ...first!, line: undefined, message: `Names ${rest.length + 1} hosts: ${hosts}.` };
  });
}

/** The findings by skill, the skills with the gravest first. */
function sectionsOf(findings: LocatedFinding[]): LocatedFinding[][] {
  const gravityOf = ([first]: LocatedFinding[]) => KINDS.indexOf(first!.kind);
  return groupBy(withoutRepeats(findings), ({ skill }) => skill).sort((a, b) => gravityOf(a) - gravityOf(b));
}

/** A message that names its own file needs no place beside it. */
const needsPlace = (finding: LocatedFinding) =>
  finding.file !== undefined && finding.kind !== 'script' && finding.kind !== 'tool';
const withPlace = (finding: LocatedFinding) =>
  needsPlace(finding) ? `${finding.message} (${placeOf({ ...finding, location: finding.file })})` : finding.message;

function asText({ findings, notes, failOn }: Report): string[] {
  const width = Math.max(...KINDS.map(({ length }) => length));
  const lineOf = (finding: LocatedFinding) => {
    const colour = failOn.includes(finding.kind) ? 'red' : isRoutine(finding) ? 'dim' : 'yellow';
    return `  ${paint[colour](finding.kind.padEnd(width))} ${inert(withPlace(finding))}`;
  };
  const sections = sectionsOf(withHostsJoined(findings)).flatMap((section) => [
    paint.bold(inert(section[0]!.skill)),
    ...section.map(lineOf),
  ]);
  return [...sections, ...(sections.length > 0 ? [''] : []), summaryOf(findings), ...notes.map(inert)];
}

/** No escape stops a git host from acting on `@name` or `#12`, but code does. So every word that is not plain is code. */
function asMarkdownText(text: string): string {
  return inert(text)
    .replaceAll('`', '\\u0060')
    .replace(/\S+/g, (word) => {
      if (/^["'(]?(?:\p{L}+(?:['’-]\p{L}+)*|\d{1,4}|[-–—])["')]?[.,:;?…]?$/u.test(word)) return word;
      const [, core, end] = /^(.+?)([.,]?)$/su.exec(word)!;
      return `\`${core}\`${end}`;
    })
    .replaceAll('` `', ' ');
}

function markdownOf(section: LocatedFinding[]): string {
  const title = `- **${asMarkdownText(section[0]!.skill)}**`;
  const itemOf = (finding: LocatedFinding) =>
    `${finding.kind}: ${asMarkdownText(clipped(withPlace(finding), MAX_MARKDOWN_LINE))}`;
  if (section.length === 1) return `${title} ${itemOf(section[0]!)}`;
  const items = groupBy(section, ({ kind }) => kind).flatMap((group) => [
    ...group.slice(0, MAX_LINES_OF_KIND).map(itemOf),
    ...(group.length > MAX_LINES_OF_KIND ? [`${group[0]!.kind}: and ${group.length - MAX_LINES_OF_KIND} more`] : []),
  ]);
  return [title, ...items.map((item) => `  - ${item}`)].join('\n');
}

function asMarkdown({ findings, notes }: Report): string[] {
  const [head, foot] = [
    ['## Skill review', '', summaryOf(findings)],
    asMarkdownText(clipped(notes.join(' '), MAX_MARKDOWN_LINE)),
  ];
  const sections = sectionsOf(withHostsJoined(findings));
  let bytes = Buffer.byteLength([...head, foot].join('\n'));
  const fitting = sections.filter(
    (section) => (bytes += Buffer.byteLength(markdownOf(section)) + 1) <= MAX_MARKDOWN_BYTES,
  );
  const under = (title: string, some: LocatedFinding[][]) =>
    some.length > 0 ? ['', `### ${title}`, '', ...some.map(markdownOf)] : [];
  const omitted = sections.length - fitting.length;
  return [
    ...head,
    ...under(
      'To look at first',
      fitting.filter((section) => !section.every(isRoutine)),
    ),
    ...under(
      'Other changes',
      fitting.filter((section) => section.every(isRoutine)),
    ),
    ...(omitted > 0 ? ['', `${plural(omitted, 'more skill')} did not fit. The format \`text\` lists all.`] : []),
    '',
    foot,
  ];
}

function asAnnotations({ findings, notes, failOn, isCheckedOut }: Report): string[] {
  const lines = sectionsOf(findings)
    .flat()
    .map((finding) => {
      const { kind, skill, message, location, line } = finding;
      const level = failOn.includes(kind) ? 'error' : isRoutine(finding) ? 'info' : 'warning';
      const text = `${location === undefined ? '' : `${placeOf(finding)}: `}${skill}: ${message}`;
      return annotation(level, isCheckedOut ? { file: location, line, title: kind } : { title: kind }, text);
    });
  return [...lines, summaryOf(findings), ...notes.map(inert)];
}

export function printReview(report: Report): void {
  const { format, findings, notes } = report;
  if (format !== 'json')
    return console.log({ text: asText, markdown: asMarkdown, github: asAnnotations }[format](report).join('\n'));
  printJson({
    findings: findings.map(({ kind, skill, message, file, line }) => ({ kind, skill, message, file, line })),
  });
  console.error(notes.join('\n'));
}
