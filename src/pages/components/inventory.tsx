import type { ComponentChildren } from 'preact';
import { clipped } from '../../contract/text.js';
import type { Link } from '../model/frame.js';
import type { ComparisonModel, InventoryModel } from '../model/skill.js';
import { Section } from './controls.js';
import { counted } from './format.js';
import { Badge } from './labels.js';
import { FileName } from './text.js';

const UNFOLDED = 8;
const MAX_ITEMS = 200;
const MAX_ITEM_LENGTH = 400;
const NO_VERDICT = 'These are facts, and no verdict. Prose can do harm too.';
const STILL_READING = 'The files are still being read. Reload in a moment.';

/** The first few items, and the rest folded. */
function Items({ of }: { of: ComponentChildren[] }) {
  const list = (items: ComponentChildren[]) => (
    <ul class="items">
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
  return (
    <>
      {list(of.slice(0, UNFOLDED))}
      {of.length > UNFOLDED && (
        <details>
          <summary>{counted(of.length - UNFOLDED, 'other')}</summary>
          {list(of.slice(UNFOLDED, MAX_ITEMS))}
          {of.length > MAX_ITEMS && <p class="quiet">Only the first {MAX_ITEMS} are listed.</p>}
        </details>
      )}
    </>
  );
}

function Group({ title, of, children }: { title: string; of: (Link | string)[]; children?: ComponentChildren }) {
  if (of.length === 0) return null;
  const item = (each: Link | string) =>
    typeof each === 'string' ? (
      <code>{clipped(each, MAX_ITEM_LENGTH)}</code>
    ) : (
      <a href={each.url}>
        <FileName of={clipped(each.label, MAX_ITEM_LENGTH)} />
      </a>
    );
  return (
    <>
      <h3>{title}</h3>
      <Items of={of.map(item)} />
      {children}
    </>
  );
}

export function InventorySection({ of }: { of: InventoryModel | undefined }) {
  const isEmpty = of && Object.values(of).every(({ length }: unknown[]) => length === 0);
  return (
    <Section id="inventory" title="Scripts, tools and hosts">
      {of && (
        <>
          <Group title="Invisible characters" of={of.hiddenText} />
          <Group title="Scripts" of={of.scripts} />
          <Group title="Declared tools" of={of.tools}>
            <p class="quiet">
              <Badge tone="warning">not granted</Badge> The skill asks for these. The host decides what an agent may
              use.
            </p>
          </Group>
          <Group title="Hooks" of={of.hooks} />
          <Group title="Hosts that it names" of={of.hosts} />
        </>
      )}
      {isEmpty && <p>It has no script, declares no tool and names no host.</p>}
      <p class="quiet">{of ? NO_VERDICT : STILL_READING}</p>
    </Section>
  );
}

export function Additions({ of }: { of: ComparisonModel['additions'] }) {
  const items = of?.map(({ kind, label, url }) => (
    <>
      <Badge tone="warning">{kind}</Badge> <a href={url}>{label}</a>
    </>
  ));
  return (
    <Section id="additions" title="What this change adds">
      {items && (items.length > 0 ? <Items of={items} /> : <p>No script, tool, host or invisible character.</p>)}
      <p class="quiet">{of ? NO_VERDICT : STILL_READING}</p>
    </Section>
  );
}
