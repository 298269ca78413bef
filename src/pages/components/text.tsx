import type { Chapter, Formatted } from '../model/text.js';

export function Prose({ of }: { of: Formatted }) {
  return <div class="prose" dangerouslySetInnerHTML={{ __html: of.html }} />;
}

const FITS_ON_A_LINE = 20;

/** A browser breaks a line after a hyphen by itself. This lets it break a long name between its other words too. */
export function FileName({ of }: { of: string }) {
  if (of.length <= FITS_ON_A_LINE) return <>{of}</>;
  return (
    <>{of.split(/(?<=[/_])|(?=\.)|(?<=[a-z])(?=[A-Z])/).map((word, index) => (index === 0 ? word : [<wbr />, word]))}</>
  );
}

export function Contents({ of, isOpen }: { of: Chapter[]; isOpen: boolean }) {
  if (of.length === 0) return null;
  return (
    <nav class="contents" aria-label="Contents">
      <details open={isOpen}>
        <summary>Contents</summary>
        <ol>
          {of.map(({ id, title, depth }) => (
            <li class={`depth-${depth}`}>
              <a href={`#${encodeURIComponent(id)}`}>{title}</a>
            </li>
          ))}
        </ol>
      </details>
    </nav>
  );
}

interface NumberedProps {
  lines: string[];
  /** The same lines as safe HTML. */
  highlighted?: string[];
  firstLine?: number;
  /** Set for an excerpt, whose lines are not anchors, since a page can hold several. */
  faultLine?: number;
}

export function NumberedLines({ lines, highlighted, firstLine = 1, faultLine }: NumberedProps) {
  return (
    <pre class="numbered">
      {lines.map((text, index) => {
        const line = firstLine + index;
        const Text = line === faultLine ? 'mark' : 'span';
        const id = faultLine === undefined ? `L${line}` : undefined;
        return (
          <span id={id}>
            <a href={id && `#${id}`} tabIndex={id ? -1 : undefined}>
              {line}
            </a>
            {highlighted ? (
              <span dangerouslySetInnerHTML={{ __html: `${highlighted[index]}\n` }} />
            ) : (
              <Text>{`${text}\n`}</Text>
            )}
          </span>
        );
      })}
    </pre>
  );
}

export function NotUtf8Notice() {
  return (
    <p class="notice">
      This text is not UTF-8, so an agent cannot read it. Other bytes than ASCII are shown in hex, and zeros between
      letters as ␀.
    </p>
  );
}
