import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import type { SkillHandle } from '../../catalog/handle.js';
import { scopeOf } from '../../contract/scope.js';
import { resourceUrl } from '../../contract/urls.js';
import { isScript } from '../../inventory/scripts.js';
import { KIB } from '../../skill/limits.js';
import type { SkillFile } from '../../skill/files/load.js';
import type { FileModel } from '../model/skill.js';
import type { Formatted } from '../model/text.js';
import type { FileQuery } from '../queries.js';
import { inBackground } from '../text/background.js';
import { isBinary, textOf, withoutCutEnd } from '../text/plain-text.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { formattedOf } from './formatted.js';
import { withVersion, supersededOf } from './versions.js';

const MARKDOWN = 'text/markdown';
const MAX_SHOWN_BYTES = 256 * KIB;
const MAX_SHOWN_LINES = 5000;
const SHOWN_BY_BROWSERS = /^image\/(?:png|jpeg|gif|webp|avif|svg\+xml)$/;
const FRONTMATTER = /^---\n.*?\n---(?:\n|$)/s;

async function startOf(skill: SkillHandle, file: SkillFile): Promise<Buffer> {
  if (file.size <= MAX_SHOWN_BYTES) return skill.bytes(file);
  const start = await skill.read(file, { start: 0, end: MAX_SHOWN_BYTES - 1 });
  return withoutCutEnd(Buffer.isBuffer(start) ? start : await buffer(start));
}

/** Markdown would take it for a rule and a heading, so it is indented into a block of code. */
const withFrontmatterAsCode = (text: string) =>
  text.replace(FRONTMATTER, (block) => `${block.replace(/^/gm, '    ')}\n`);

type Content = Pick<FileModel, 'formatted' | 'source' | 'isCut'>;

/** `format` is for Markdown. Where it gives up, the text is shown as written. As source, any file shows its bytes. */
async function contentOf(
  skill: SkillHandle,
  file: SkillFile,
  asSource: boolean,
  format: (text: string) => Promise<Formatted | undefined>,
): Promise<Content> {
  const bytes = asSource || !isBinary(file) ? await startOf(skill, file) : undefined;
  if (!bytes || (!asSource && isBinary(file, bytes))) return { isCut: false };
  const text = textOf(bytes);
  const isCut = bytes.length < file.size;
  const isMarkdown = file.mediaType === MARKDOWN;
  const isFormatted = isMarkdown && !asSource && text !== '' && isUtf8(bytes);
  const formatted = isFormatted ? await format(withFrontmatterAsCode(text)) : undefined;
  if (formatted) return { formatted, isCut };
  const all = text === '' ? [] : text.replace(/\n$/, '').split('\n', MAX_SHOWN_LINES + 1);
  const lines = all.slice(0, MAX_SHOWN_LINES);
  const highlighted = isMarkdown ? undefined : await inBackground('highlightLines', lines, file.path);
  return { source: { lines, highlighted, isUtf8: isUtf8(bytes) }, isCut: isCut || all.length > lines.length };
}

export function loadFile(visit: AdmittedVisit, name: string, path: string, query: FileQuery): Promise<FileModel> {
  const scope = scopeOf(query);
  const reader = readerOf(visit, scope);
  const urls = urlsOf(visit, scope);
  visit.audit.asked(name, query);
  visit.audit.resource = path;

  return withVersion(reader, name, query.revision, async (skill) => {
    const { entry, revision } = skill;
    visit.audit.served(skill);
    const file = skill.file(path);
    const format = (text: string) => formattedOf(reader, skill, { name, file: file.path, text });
    const content = await contentOf(skill, file, query.view !== undefined, format);
    const asSource = {
      label: content.formatted ? 'Source' : 'Show its bytes',
      url: urls.file(name, path, { revision, view: 'source' }),
    };
    const formattedView = { label: 'Formatted', url: urls.file(name, path, { revision }) };
    const skillUrl = urls.skill(name, { revision });

    return {
      title: `${file.path} · ${entry.name}`,
      skill: { label: entry.name, url: skillUrl },
      filesUrl: `${skillUrl}#files`,
      path: file.path,
      revision,
      size: file.size,
      mediaType: file.mediaType,
      isScript: isScript(file),
      superseded: supersededOf(reader, name, skill, urls.file(name, path)),
      rawUrl: resourceUrl(urls.base, name, file.path, { source: entry.source, revision }),
      otherView: !content.source ? asSource : query.view && file.mediaType === MARKDOWN ? formattedView : undefined,
      isImage: SHOWN_BY_BROWSERS.test(file.mediaType),
      ...content,
    };
  });
}
