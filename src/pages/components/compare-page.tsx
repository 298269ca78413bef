import type { ComparisonModel, FileChange } from '../model/skill.js';
import type { DiffLine, Hunk } from '../model/text.js';
import { Links, Pager, Section } from './controls.js';
import { counted, shortHash } from './format.js';
import { Additions } from './inventory.js';
import { Badge } from './labels.js';
import { FileName, NotUtf8Notice } from './text.js';
import { CompareForm, VersionRows } from './versions.js';

const TONES = { added: 'good', removed: 'error', changed: 'info', renamed: 'info' } as const;
const LINES = {
  added: ['ins', '+'],
  removed: ['del', '-'],
  same: ['span', ' '],
  note: ['span', '\\'],
} as const;
const WITHOUT_LINES = {
  binary: 'This is not a text file, so its content is not compared.',
  'too-large': 'These changes are too large to show. Open the two versions.',
  identical: 'Its content is the same.',
};

function Line({ kind, parts }: DiffLine) {
  const [Tag, sign] = LINES[kind];
  return (
    <Tag>
      {sign}
      {parts.map(({ text, isMarked }) => (isMarked ? <mark>{text}</mark> : text))}
      {'\n'}
    </Tag>
  );
}

function HunkLines({ oldStart, newStart, lines }: Hunk) {
  return (
    <pre class="diff">
      <span class="quiet">{`Line ${newStart}${oldStart === newStart ? '' : `, was ${oldStart}`}\n`}</span>
      {lines.map(Line)}
    </pre>
  );
}

function Diff({ kind, diff, aloneUrl }: FileChange & { aloneUrl: string | undefined }) {
  if (diff === 'too-large' && aloneUrl)
    return (
      <p class="quiet">
        There is no room for these changes here. <a href={aloneUrl}>Compare this file by itself</a>.
      </p>
    );
  if (typeof diff === 'string') return <p class="quiet">{WITHOUT_LINES[diff]}</p>;
  if (diff.length > 0) return <>{diff.map(HunkLines)}</>;
  const isOneSided = kind === 'added' || kind === 'removed';
  return <p class="quiet">{isOneSided ? 'The file is empty.' : 'Only line ends or a byte order mark differ.'}</p>;
}

function VersionLink({ revision, url }: ComparisonModel['from']) {
  return (
    <a href={url}>
      <code>{shortHash(revision)}</code>
    </a>
  );
}

export function ComparePage(model: ComparisonModel) {
  const { skill, from, to, choice, commits, additions, total, allFilesUrl, files, paging } = model;
  return (
    <>
      <h1>
        Changes to <a href={skill.url}>{skill.label}</a>
      </h1>
      <CompareForm of={choice} />
      <Additions of={additions} />
      {commits.length > 0 && (
        <Section id="commits" title="Commits">
          <VersionRows of={commits} />
        </Section>
      )}
      <p>
        {allFilesUrl ? 'One file,' : `${counted(total, 'file')} changed`} from <VersionLink {...from} /> to{' '}
        <VersionLink {...to} />. {allFilesUrl && <a href={allFilesUrl}>See all files</a>}
      </p>
      {files.map((change) => (
        <section class="card">
          <div class="facts">
            <h2 class="path">
              {change.formerPath !== undefined && (
                <>
                  <FileName of={change.formerPath} /> →{' '}
                </>
              )}
              <FileName of={change.path} />
            </h2>
            <Badge tone={TONES[change.kind]}>{change.kind}</Badge>
            {change.diff === 'binary' && <Badge>binary</Badge>}
            <Links of={change.links} />
            {!allFilesUrl && files.length > 1 && <a href={change.aloneUrl}>Only this file</a>}
          </div>
          {!change.isUtf8 && <NotUtf8Notice />}
          <Diff {...change} aloneUrl={allFilesUrl ? undefined : change.aloneUrl} />
        </section>
      ))}
      <Pager of={paging} />
    </>
  );
}
