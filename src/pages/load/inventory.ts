import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { additionsOf, hiddenTextByFile } from '../../inventory/additions.js';
import { inventoryOf, type Inventory, type FileLine } from '../../inventory/inventory.js';
import { within } from '../../runtime/deadline.js';
import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import type { ComparisonModel, InventoryModel } from '../model/skill.js';
import type { PageUrls } from '../urls.js';

const WAIT_MS = 3000;

/** Undefined if reading the skill's files takes longer than a page should wait. The reading then goes on. */
function inventoryFor(reader: Reader, skill: SkillHandle): Promise<Inventory | undefined> {
  const { entry, files, revision } = skill;
  const make = () =>
    inventoryOf({
      frontmatter: entry.version.header.frontmatter,
      modelInvocable: isInvocable(entry.version),
      files: files.values(),
      read: (file) => skill.read(file),
    });
  return within(
    WAIT_MS,
    reader.cached(
      `inventory ${revision} ${isInvocable(entry.version)}`,
      make,
      (inventory) => JSON.stringify(inventory).length * 2,
    ),
  );
}

function urlOf({ file, line }: FileLine, urls: PageUrls, name: string, { revision }: SkillHandle): string {
  return urls.file(name, file, { revision, view: 'source' }) + (line === undefined ? '' : `#L${line}`);
}

export async function loadInventory(
  reader: Reader,
  urls: PageUrls,
  name: string,
  skill: SkillHandle,
): Promise<InventoryModel | undefined> {
  const inventory = await inventoryFor(reader, skill);
  if (!inventory) return undefined;
  const link = (label: string, at: FileLine) => ({ label, url: urlOf(at, urls, name, skill) });
  return {
    scripts: inventory.scripts.map((script) => link(script.file, script)),
    tools: inventory.tools,
    hooks: inventory.hooks,
    hosts: inventory.hosts.map((each) => link(each.host, each)),
    hiddenText: hiddenTextByFile(inventory.hiddenText).map((each) => link(`${each.file}: ${each.summary}`, each)),
  };
}

export async function loadAdditions(
  reader: Reader,
  urls: PageUrls,
  name: string,
  [before, after]: [SkillHandle, SkillHandle],
): Promise<ComparisonModel['additions']> {
  const [was, is] = await Promise.all([inventoryFor(reader, before), inventoryFor(reader, after)]);
  if (!was || !is) return undefined;
  return additionsOf(was, is).map((each) => ({
    kind: each.kind,
    label: each.message,
    url: urlOf(each, urls, name, after),
  }));
}
