import { clipped } from '../../contract/text.js';
import { SKILL_FILE } from '../../contract/names.js';
import type { SkillModel } from '../model/skill.js';
import { Commands, Pager, Section } from './controls.js';
import { byteSize, counted, roughly, shortHash } from './format.js';
import { InventorySection } from './inventory.js';
import { Badge, Diagnostics, SkillBadges, SupersededNotice } from './labels.js';
import { Contents, FileName, Prose } from './text.js';
import { FolderProblems } from './folder-problem.js';
import { Versions } from './versions.js';

const MAX_FIELDS = 30;
const MAX_PLAIN_LENGTH = 100_000;
const FIELDS_SHOWN_ELSEWHERE = ['name', 'description', 'allowed-tools'];

function Instructions({ text, formatted }: SkillModel['instructions']) {
  if (text === '') return <p class="quiet">This skill has no instructions.</p>;
  if (formatted) {
    return (
      <>
        <Contents of={formatted.contents} isOpen={false} />
        <Prose of={formatted} />
      </>
    );
  }
  return (
    <>
      <p class="notice">
        This text is too large or too intricate to format, so it is shown as written.
        {text.length > MAX_PLAIN_LENGTH && ' Only its start is here: open SKILL.md for the rest.'}
      </p>
      <pre class="wraps">{clipped(text, MAX_PLAIN_LENGTH)}</pre>
    </>
  );
}

function Files({ folders, paging }: SkillModel['files']) {
  return (
    <Section id="files" title="Files">
      {folders.map(({ path, files }) => (
        <>
          {path !== '' && (
            <h3 class="folder">
              <FileName of={`${path}/`} />
            </h3>
          )}
          <ul class="rows files">
            {files.map(({ label, url, size, isScript }) => (
              <li>
                <a href={url}>
                  <FileName of={label} />
                </a>{' '}
                {isScript && <Badge>script</Badge>} <span class="quiet">{byteSize(size)}</span>
              </li>
            ))}
          </ul>
        </>
      ))}
      <Pager of={paging} />
    </Section>
  );
}

function Frontmatter({ of }: { of: Record<string, unknown> }) {
  const fields = Object.entries(of).filter(([key]) => !FIELDS_SHOWN_ELSEWHERE.includes(key));
  if (fields.length === 0) return null;
  return (
    <Section id="frontmatter" title="Other frontmatter">
      <dl>
        {fields.slice(0, MAX_FIELDS).map(([key, value]) => (
          <>
            <dt class="quiet">{key}</dt>
            <dd>{clipped(typeof value === 'string' ? value : JSON.stringify(value, null, 1), 1000)}</dd>
          </>
        ))}
      </dl>
      {fields.length > MAX_FIELDS && <p class="quiet">SKILL.md has {counted(fields.length - MAX_FIELDS, 'other')}.</p>}
    </Section>
  );
}

function Header({ skill, revision, tokens, files, history, superseded }: SkillModel) {
  return (
    <>
      <h1>{skill.name}</h1>
      <p class="lead" dir="auto">
        {skill.description}
      </p>
      <p class="facts quiet">
        <SkillBadges skill={skill} />
        <span>
          Folder <code>{skill.path}</code>
        </span>
        <span>
          Revision <code title={revision}>{shortHash(revision)}</code>
        </span>
        <span>
          About {roughly(tokens)} {tokens === 1 ? 'token' : 'tokens'}
        </span>
        <a href="#use">Use it</a>
        <a href="#files">{counted(files.total, 'file')}</a>
        <a href="#versions">{history.versions?.length ? counted(history.versions.length, 'version') : 'Versions'}</a>
      </p>
      <SupersededNotice of={superseded} />
      {skill.held && <p class="notice">The operators hold this skill at this revision. Agents get no newer one.</p>}
      {skill.deprecated !== undefined && (
        <p class="notice">
          This skill is deprecated, and still works.{' '}
          {skill.deprecated !== 'true' && <bdi>{clipped(skill.deprecated, 1000)}</bdi>}
        </p>
      )}
    </>
  );
}

export function SkillPage(model: SkillModel) {
  const { diagnostics, sameNamed, instructions, commands, needsKey, inventory, files, history, frontmatter } = model;
  return (
    <>
      <Header {...model} />
      <div class="columns">
        <div>
          {diagnostics.length > 0 && (
            <Section id="diagnostics" title="Diagnostics">
              <Diagnostics of={diagnostics} />
            </Section>
          )}
          {sameNamed.length > 0 && (
            <details class="sameNamed" open={sameNamed.length === 1}>
              <summary>Expected another skill? This name is also claimed elsewhere</summary>
              <FolderProblems of={sameNamed} />
            </details>
          )}
          <Section id="instructions" title="Instructions">
            <a class="corner" href={instructions.sourceUrl}>
              Open {SKILL_FILE}
            </a>
            <Instructions {...instructions} />
          </Section>
        </div>
        <div class="side">
          <InventorySection of={inventory} />
          <Files {...files} />
          <Section id="use" title="Use it">
            {needsKey && (
              <p class="quiet">
                Set <code>KEY</code> to your key first.
              </p>
            )}
            <Commands of={commands} />
          </Section>
          <Section id="versions" title="Versions">
            <Versions {...history} />
          </Section>
          <Frontmatter of={frontmatter} />
        </div>
      </div>
    </>
  );
}
