import { clipped } from '../../contract/text.js';
import { RECOMMENDED_BUDGET, type MenuForm } from '../../contract/menu.js';
import type { CatalogModel, Cost, SkillCard } from '../model/catalog.js';
import { Pager, ScopeForm, SearchBox } from './controls.js';
import { counted, number, roughly } from './format.js';
import { SkillBadges } from './labels.js';
import { Sources } from './sources.js';
import { FolderProblems } from './folder-problem.js';

const MAX_DESCRIPTION_LENGTH = 280;

function CostPanel({ cost: { menu, everything, measured }, skills }: { cost: Cost; skills: number }) {
  const bars = [
    { label: 'The menu', detail: 'names and descriptions', tokens: menu },
    { label: 'Loading everything', detail: 'every SKILL.md in full', tokens: everything },
  ];
  return (
    <section class="card cost" aria-label="Cost in tokens">
      {bars.map(({ label, detail, tokens }) => (
        <p class="bar">
          <span>
            <b>{label}</b> <span class="quiet">{detail}</span>
          </span>
          <svg aria-hidden="true">
            <rect width={`${((100 * tokens) / Math.max(menu, everything)).toFixed(1)}%`} height="100%" rx="4" />
          </svg>
          <span>
            about <b>{roughly(tokens)}</b> tokens
          </span>
        </p>
      ))}
      <p class="quiet">
        An agent reads the menu, then loads only the skill that it needs. This is an estimate from file sizes
        {measured < skills && `, scaled up from ${counted(measured, 'skill')}`}.
      </p>
    </section>
  );
}

function Reason({ skill: { matched = [], reason } }: { skill: SkillCard }) {
  if (matched.length === 0 && !reason) return null;
  return (
    <p class="reason">
      {matched.length > 0 && `Matches: ${matched.join(', ')}. `}
      {reason}
    </p>
  );
}

function Cards({ of, Title }: { of: SkillCard[]; Title: 'h2' | 'h3' }) {
  if (of.length === 0) return null;
  return (
    <ul class="skills">
      {of.map((skill) => (
        <li class="card">
          <Title>
            <a href={skill.url}>{skill.name}</a>
          </Title>
          <p dir="auto">{clipped(skill.description, MAX_DESCRIPTION_LENGTH)}</p>
          <Reason skill={skill} />
          <div class="foot">
            <SkillBadges skill={skill} />
          </div>
        </li>
      ))}
    </ul>
  );
}

function Introduction({ choice, collection, connectUrl }: CatalogModel) {
  if (choice.collection.chosen) {
    return (
      <>
        <h1>Collection {choice.collection.chosen}</h1>
        <p class="lead">
          <bdi>{collection?.description}</bdi> <a href={connectUrl}>Connect to this collection</a>
        </p>
      </>
    );
  }
  return (
    <>
      <h1>Skills</h1>
      <p class="lead">
        This catalog serves Agent Skills: instructions and files that an AI agent loads when a task calls for them.{' '}
        <a href={connectUrl}>Connect your editor or agent</a>
      </p>
    </>
  );
}

function MenuLine({ of: { form, total, named, tokens } }: { of: NonNullable<CatalogModel['menu']> }) {
  if (total === 0) return null;
  const bought: Record<MenuForm, string> = {
    descriptions: 'every name with its whole description',
    shortened: 'every name, with the longest descriptions shortened',
    names: 'names alone',
    groups: `${counted(named, 'name')}, with the other skills folded into groups`,
  };
  return (
    <p>
      With a budget of {number(RECOMMENDED_BUDGET)} tokens, the menu drops its markup and gives a model{' '}
      <b>{bought[form]}</b>, in about {roughly(tokens)} tokens.
    </p>
  );
}

function summaryOf({ query, total, fitting }: CatalogModel): string {
  if (!query) return counted(total, 'skill');
  if (fitting === 0) return '';
  const weak = total - fitting;
  const rest = weak === 0 ? '' : `, and ${number(weak)} weak ${weak === 1 ? 'match' : 'matches'}`;
  return `${counted(fitting, 'skill')} ${fitting === 1 ? 'fits' : 'fit'}${rest}`;
}

function emptyText({ query, total, fitting, choice, failing }: CatalogModel): string | undefined {
  if (fitting > 0) return undefined;
  if (query) return `${total === 0 ? 'No skill matches.' : 'No skill fits this task.'} Try other words for it.`;
  if (failing.length > 0) return 'There are no skills to show for now.';
  if (choice.source.chosen && choice.collection.chosen) return 'This collection has no skill from this source.';
  return 'There are no skills to show. A skill is a folder with a SKILL.md in one of the catalog’s sources.';
}

export function CatalogPage(model: CatalogModel) {
  const { query, choice, cost, menu, total, skills, weak, absences, failing, errors, problemsUrl, paging } = model;
  const empty = emptyText(model);
  const isFailure = !query && total === 0;
  return (
    <>
      <Introduction {...model} />
      <ScopeForm choice={choice} button="Search">
        <SearchBox query={query} />
      </ScopeForm>
      {isFailure && <Sources of={failing} />}
      {failing.length > 0 && !isFailure && (
        <p class="notice">
          Skills may be missing or out of date:{' '}
          <a href={problemsUrl}>
            {counted(failing.length, 'source')}{' '}
            {failing.every(({ state }) => state === 'loading') ? 'still loading' : 'failed'}
          </a>
          .
        </p>
      )}
      {cost && <CostPanel cost={cost} skills={total} />}
      {menu && <MenuLine of={menu} />}
      <p class="summary">
        <span>{summaryOf(model)}</span>
        {errors > 0 && <a href={problemsUrl}>Missing a skill? See {counted(errors, 'error')}</a>}
      </p>
      {empty && <p class="card empty">{empty}</p>}
      <Cards of={skills} Title="h2" />
      {weak.length > 0 && (
        <section class="weak">
          <h2>Weak matches</h2>
          <p class="quiet">These share a word or two with your search, and probably do not fit.</p>
          <Cards of={weak} Title="h3" />
        </section>
      )}
      <Pager of={paging} />
      <FolderProblems of={absences} />
    </>
  );
}
