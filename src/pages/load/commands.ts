import { Rules } from '../../access/rules.js';
import { EVERYONE } from '../../catalog/names/audience.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Pin } from '../../contract/reader.js';
import { shellWord } from '../../contract/text.js';
import { archiveUrl, withQuery } from '../../contract/urls.js';
import { ineligibleForV2 } from '../../protocols/eligibility.js';
import type { Command } from '../model/connect.js';
import type { AdmittedVisit, PageVisit } from '../visit.js';
import { curlLine, INSTALLER, pullLine } from './shell.js';

/** The installer sends no credential and takes no pin, so it is offered only where it would fetch this very skill. */
function installerArguments({ catalog, snapshot, publicBase }: PageVisit, { entry }: SkillHandle): string | undefined {
  const { name, source } = entry;
  const { access } = snapshot.settings;
  const anonymous = access ? new Rules(access.rules).grantFor(['anonymous']).audience : EVERYONE;
  if (!anonymous.seesSource(source)) return undefined;
  const reader = catalog.reader(anonymous, {}, snapshot);
  if (reader.view().listedAs(name)?.key === entry.key) return shellWord(`${publicBase}/skills/${name}`);
  if (reader.view({ source }).listedAs(name)?.key === entry.key)
    return `${shellWord(`${publicBase}/sources/${source}`)} --skill ${name}`;
  return undefined;
}

/** Nothing is deleted. An older copy is moved away once the new one is whole, and any other folder stops `mkdir`. */
function unpackLine(download: string, name: string): string {
  return [
    't=$(mktemp -d)',
    `${download} -o "$t/zip"`,
    'unzip -q "$t/zip" -d "$t/new"',
    `{ [ ! -f ${name}/SKILL.md ] || mv -v ${name} "$t/old"; }`,
    `mkdir ${name}`,
    `cp -R "$t/new/." ${name}`,
  ].join(' && ');
}

/** `pin` is what the address asked for. `pull` takes no revision, so it is offered only if the skill `isCurrent`. */
export async function commandsFor(
  visit: AdmittedVisit,
  skill: SkillHandle,
  pin: Pin,
  isCurrent: boolean,
): Promise<Command[]> {
  const { name, source } = skill.entry;
  const { publicBase: base, caller } = visit;
  const needsKey = caller.credential !== 'none';
  const installer = !(await ineligibleForV2(skill)) && installerArguments(visit, skill);
  const install = { label: 'Install for your agents', line: `${INSTALLER} add ${installer}` };
  const pull = {
    label: 'Pull into a project',
    line: pullLine(needsKey, base, pin, name),
    note: 'It adds the skill to those in the lock file, with the skills that it links to.',
  };
  const print = {
    label: 'Print the instructions',
    line: curlLine(needsKey, withQuery(`${base}/skills/${name}`, { ...pin, format: 'markdown' })),
  };
  const unpack = {
    label: 'Unpack this exact revision',
    line: unpackLine(curlLine(needsKey, archiveUrl(base, name, { source, revision: skill.revision })), name),
    note: 'An older copy is moved to a temporary folder.',
  };
  return [...(installer ? [install] : []), print, ...(isCurrent ? [pull] : []), unpack];
}
