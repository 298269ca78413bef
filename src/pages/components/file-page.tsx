import type { FileModel } from '../model/skill.js';
import { Links } from './controls.js';
import { byteSize, shortHash } from './format.js';
import { Badge, SupersededNotice } from './labels.js';
import { Contents, FileName, NotUtf8Notice, NumberedLines, Prose } from './text.js';

function Content({ path, rawUrl, otherView, isImage, formatted, source }: FileModel) {
  if (formatted) return <Prose of={formatted} />;
  return (
    <>
      {isImage && <img class="picture" src={rawUrl} alt={`The image ${path}`} />}
      {!isImage && !source && (
        <p class="empty">
          This is a binary file. <a href={rawUrl}>Download it</a>, or <a href={otherView?.url}>read its bytes</a>.
        </p>
      )}
      {source?.isUtf8 === false && <NotUtf8Notice />}
      {source && (source.lines.length > 0 ? <NumberedLines {...source} /> : <p class="empty">The file is empty.</p>)}
    </>
  );
}

export function FilePage(model: FileModel) {
  const { skill, filesUrl, path, revision, size, mediaType, isScript, superseded, rawUrl, otherView, isCut } = model;
  const contents = model.formatted?.contents ?? [];
  return (
    <>
      <nav class="crumbs" aria-label="Back to the skill">
        <a href={skill.url}>{skill.label}</a> / <a href={filesUrl}>Files</a> /
      </nav>
      <h1 class="file">
        <FileName of={path} />
      </h1>
      <p class="facts quiet">
        {isScript && <Badge>script</Badge>}
        <span>
          {byteSize(size)}, {mediaType}
        </span>
        <span>
          Revision <code title={revision}>{shortHash(revision)}</code>
        </span>
        <Links of={[...(otherView ? [otherView] : []), { label: 'Raw', url: rawUrl }]} />
      </p>
      <SupersededNotice of={superseded} />
      {isCut && (
        <p class="notice">
          This file is too large for a page, so only its start is here. <a href={rawUrl}>Get the whole file</a>.
        </p>
      )}
      <div class={contents.length > 0 ? 'with-contents' : undefined}>
        <Contents of={contents} isOpen />
        <section class="card content">
          <h2 class="unseen">Content</h2>
          <Content {...model} />
        </section>
      </div>
    </>
  );
}
