import type { ComponentChildren } from 'preact';
import type { Diagnostic, Level, SkillSummary } from '../../contract/api.js';
import { clipped } from '../../contract/text.js';
import type { Superseded } from '../model/skill.js';
import { counted, utcMinute } from './format.js';

const MAX_DIAGNOSTICS = 20;
const MAX_MESSAGE_LENGTH = 1000;
const LEVELS: Level[] = ['error', 'warning', 'info'];

export function Badge({ tone = 'info', children }: { tone?: Level | 'good'; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function SkillBadges({ skill }: { skill: SkillSummary }) {
  return (
    <span class="badges">
      <Badge>{skill.source}</Badge>
      {skill.plugin !== undefined && <Badge>plugin {skill.plugin}</Badge>}
      {skill.stale && <Badge tone="warning">stale</Badge>}
      {skill.held && <Badge tone="warning">held</Badge>}
      {skill.deprecated !== undefined && <Badge tone="warning">deprecated</Badge>}
      {skill.modelInvocable === false && <Badge>not offered to models</Badge>}
    </span>
  );
}

export function Time({ of }: { of: string }) {
  return <time dateTime={of}>{utcMinute(of)}</time>;
}

export function SupersededNotice({ of }: { of: Superseded | undefined }) {
  if (!of) return null;
  return (
    <p class="notice">
      {of.isByHold ? 'This is not the version at which the skill is held.' : 'This is an earlier version.'}{' '}
      {of.currentUrl ? <a href={of.currentUrl}>See the current one</a> : 'The skill is no longer listed'}.
    </p>
  );
}

function placeOf({ path, file, line }: Diagnostic): string {
  const place = [path, file].filter((part) => part && part !== '.').join('/') || '.';
  return line === undefined ? place : `${place}:${line}`;
}

/** The gravest first. Each message holds the cause and the fix. */
export function Diagnostics({ of }: { of: readonly Diagnostic[] }) {
  const shown = LEVELS.flatMap((level) => of.filter((each) => each.level === level)).slice(0, MAX_DIAGNOSTICS);
  return (
    <ul class="rows">
      {shown.map((diagnostic) => (
        <li>
          <Badge tone={diagnostic.level}>{diagnostic.level}</Badge> <code>{placeOf(diagnostic)}</code>{' '}
          <span class="quiet">{diagnostic.code}</span>
          <p>{clipped(diagnostic.message, MAX_MESSAGE_LENGTH)}</p>
        </li>
      ))}
      {of.length > shown.length && (
        <li class="quiet">
          And {counted(of.length - shown.length, 'other')}. <code>skill-catalog validate</code> lists them all.
        </li>
      )}
    </ul>
  );
}
