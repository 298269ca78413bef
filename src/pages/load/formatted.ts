import type { ServedEntry } from '../../catalog/entry.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { baseName } from '../../skill/tree.js';
import type { Formatted } from '../model/text.js';
import { inBackground } from '../text/background.js';
import type { LinkedSkill } from '../text/link-targets.js';

const SEGMENT = /(?<=\/)[^\s/()<>`'"#?]+/g;

/** The skills of the same source whose folders the text may name. Outside a collection, a shadowed one counts too. */
function neighboursOf(reader: Reader, { source, path }: ServedEntry, text: string): Map<string, LinkedSkill> {
  const segments = new Set(text.match(SEGMENT));
  const view = reader.view();
  const named = reader.view({ source }).listed.filter((skill) => segments.has(baseName(skill.path)));
  return new Map(
    named
      .filter((skill) => skill.path !== path)
      .map((skill) => [
        skill.path,
        { name: skill.name, scope: view.listedAs(skill.name)?.key === skill.key ? reader.scope : { source } },
      ]),
  );
}

/** A text from one of a skill's files as HTML, or undefined if that went over a limit. `name` is as the address has it. */
export async function formattedOf(
  reader: Reader,
  { entry, revision, files }: SkillHandle,
  { name, file, text }: { name: string; file: string; text: string },
): Promise<Formatted | undefined> {
  const { baseUrl: base, scope } = reader;
  const { source, plugin, path } = entry;
  const { pluginPath } = entry.version;
  const neighbours = neighboursOf(reader, entry, text);
  const key = JSON.stringify([
    'formatted',
    revision,
    source,
    plugin,
    path,
    pluginPath,
    name,
    file,
    text.length,
    base,
    scope,
    [...neighbours],
  ]);
  const render = async () => ({
    formatted: await inBackground('renderMarkdown', text, {
      base,
      scope,
      skill: { name, source, plugin, path, pluginPath },
      revision,
      file,
      mediaTypes: new Map([...files].map(([path, { mediaType }]) => [path, mediaType])),
      neighbours,
    }),
  });
  const kept = await reader.cached(key, render, ({ formatted }) => ((formatted?.html.length ?? 0) + key.length) * 2);
  return kept.formatted;
}
