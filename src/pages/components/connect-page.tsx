import type { ConnectModel } from '../model/connect.js';
import { Commands, ScopeForm, Section } from './controls.js';
import { counted } from './format.js';

const MAX_LEFT_OUT = 200;

function Subject({ choice, collection, skills, collectionsUrl }: ConnectModel) {
  const source = choice.source.chosen;
  if (collection) {
    return (
      <span>
        For the collection <a href={collection.url}>{collection.id}</a>
        {source && `, from the source ${source}`}: {counted(skills, 'skill')}
        {!source && `, about ${counted(collection.tokens, 'token')}`}. <bdi>{collection.description}</bdi>
      </span>
    );
  }
  return (
    <span>
      For{' '}
      {choice.collection.chosen
        ? `the collection ${choice.collection.chosen}`
        : source
          ? `the source ${source}`
          : 'the whole catalog'}
      : {counted(skills, 'skill')}. {collectionsUrl && <a href={collectionsUrl}>A collection costs fewer tokens.</a>}
    </span>
  );
}

function InEditors({ of }: { of: ConnectModel['inEditors'] }) {
  if (!of) return <p class="quiet">Editors may get fewer skills, which are still being counted. Reload in a moment.</p>;
  const { skills, leftOut } = of;
  return (
    <>
      <p>Editors get {counted(skills, 'skill')}.</p>
      {leftOut.length > 0 && (
        <details>
          <summary>
            Why {counted(leftOut.length, 'skill')} {leftOut.length === 1 ? 'is' : 'are'} left out
          </summary>
          <ul class="rows">
            {leftOut.slice(0, MAX_LEFT_OUT).map(({ label, url, reason }) => (
              <li>
                <a href={url}>{label}</a>
                <p class="quiet">{reason}</p>
              </li>
            ))}
            {leftOut.length > MAX_LEFT_OUT && (
              <li class="quiet">And {counted(leftOut.length - MAX_LEFT_OUT, 'other')}.</li>
            )}
          </ul>
        </details>
      )}
    </>
  );
}

export function ConnectPage(model: ConnectModel) {
  const { choice, key, editors, mcp, pull, curl } = model;
  return (
    <>
      <h1>Connect</h1>
      <p class="lead">
        Give these skills to your editor, an MCP host or a backend. Pick one way, and copy its command.
      </p>
      <div class="summary">
        <Subject {...model} />
        <ScopeForm choice={choice} button="Show" />
      </div>
      {model.isNarrowerThanEndpoints && (
        <p class="notice">Editors and MCP hosts get the whole collection. Only pull and curl keep to the source.</p>
      )}
      {key && (
        <Section id="key" title={key.isUsed ? 'First, your key' : 'If you have a key'}>
          {!key.isUsed && (
            <p class="quiet">The commands below get what is open to everyone. Sign in to see them with a key.</p>
          )}
          <Commands of={key.commands} />
        </Section>
      )}
      <Section id="editors" title="An editor">
        <InEditors of={model.inEditors} />
        <Commands of={editors} />
      </Section>
      <div class="halves">
        <Section id="mcp" title="An MCP host">
          <p class="quiet">The agent searches the catalog, and loads a skill when it needs one.</p>
          <Commands of={mcp} />
        </Section>
        <div>
          <Section id="pull" title="A sandbox or a backend">
            <Commands of={pull} />
          </Section>
          <Section id="curl" title="curl">
            <Commands of={curl} />
          </Section>
        </div>
      </div>
    </>
  );
}
