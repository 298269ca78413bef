import { hasCode } from '../../contract/errors.js';
import { scopeOf, scopePath, type Scope } from '../../contract/scope.js';
import { shellWord } from '../../contract/text.js';
import { withQuery } from '../../contract/urls.js';
import { repositoryContents } from '../../protocols/git/contents.js';
import { editorNamesOf, repositoryPath } from '../../protocols/git/names.js';
import { within } from '../../runtime/deadline.js';
import type { Command, ConnectModel } from '../model/connect.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { collectionCardOf, scopeChoiceOf } from './scopes.js';
import { BEARER_HEADER, curlLine, INSTALLER, pullLine } from './shell.js';

const WAIT_MS = 3000;

function keyCommands(base: string): Command[] {
  return [
    { label: 'Put your key in a variable', line: "export KEY='paste your key here'" },
    {
      label: 'Let git send it to this server',
      line: `git config --global ${shellWord(`http.${base}/.extraHeader`)} ${BEARER_HEADER}`,
      note: 'The editors install through git. Do not put the key in the git URL: they would store and print it.',
    },
  ];
}

function editorCommands(base: string, scope: Scope): Command[] {
  const url = shellWord(base + repositoryPath(scope));
  const { marketplace, plugin } = editorNamesOf(scope);
  return [
    { label: 'Claude Code', line: `claude plugin install ${plugin} --marketplace ${url}` },
    { label: 'Codex', line: `codex plugin marketplace add ${url} && codex plugin add ${plugin}@${marketplace}` },
    {
      label: 'Copilot CLI',
      line: `copilot plugin marketplace add ${url} && copilot plugin install ${plugin}@${marketplace}`,
    },
    { label: 'Gemini CLI', line: `gemini extensions install ${url} --consent` },
    { label: 'Other agents, through the skills installer', line: `${INSTALLER} add ${url} -g -y --skill '*'` },
  ];
}

function openCodeSettings(scoped: string, needsKey: boolean): Command {
  const address = needsKey ? scoped.replace('://', '://key:{env:KEY}@') : scoped;
  return {
    label: 'OpenCode, in opencode.json',
    note: 'OpenCode reads an index and not git, so it may get fewer skills.',
    line: JSON.stringify({ skills: { urls: [`${address}/.well-known/skills/`] } }),
  };
}

function mcpSettings(scoped: string, needsKey: boolean): Command[] {
  const url = `${scoped}/mcp`;
  const headers = needsKey ? { Authorization: 'Bearer <your key>' } : undefined;
  return [
    { label: 'The address', line: url },
    {
      label: 'Settings, as many hosts take them',
      line: JSON.stringify({ mcpServers: { skills: { type: 'http', url, headers } } }, null, 2),
    },
  ];
}

function curlCommands(base: string, scope: Scope, needsKey: boolean, example: string | undefined): Command[] {
  const get = (label: string, path: string, query = {}) => ({
    label,
    line: curlLine(needsKey, withQuery(base + path, { ...scope, ...query })),
  });
  const list = get('List the skills', '/skills');
  if (example === undefined) return [list];
  return [
    list,
    get('Search for a task', '/skills', { q: example.replaceAll('-', ' ') }),
    get('Get the instructions of one', `/skills/${example}`, { format: 'markdown' }),
  ];
}

async function inEditors(visit: AdmittedVisit, scope: Scope): Promise<ConnectModel['inEditors']> {
  const reading = repositoryContents(readerOf(visit, scope)).catch((error: unknown) => {
    if (!hasCode(error, 'unavailable')) throw error;
  });
  const contents = await within(WAIT_MS, reading);
  if (!contents) return undefined;
  const leftOut = contents.leftOut.map(({ name, source, reason }) => ({
    label: name,
    url: urlsOf(visit, { source }).skill(name),
    reason,
  }));
  return { skills: contents.skills.length, leftOut };
}

export async function loadConnect(visit: AdmittedVisit, query: Scope): Promise<ConnectModel> {
  const scope = scopeOf(query);
  const { source, collection } = scope;
  // A repository and an MCP endpoint serve a source or a collection, never both.
  const ofEndpoints = collection === undefined ? { source } : { collection };
  const { publicBase: base, caller, snapshot } = visit;
  const reader = readerOf(visit);
  const urls = urlsOf(visit);
  visit.audit.scoped(scope);
  const listed = reader.listed(scope);
  const needsKey = caller.credential !== 'none';
  const scoped = base + scopePath(ofEndpoints);
  const choice = await scopeChoiceOf(reader, scope, urls.connect());

  return {
    title: 'Connect',
    tab: 'Connect',
    scope,
    choice,
    skills: listed.length,
    inEditors: await inEditors(visit, ofEndpoints),
    isNarrowerThanEndpoints: source !== undefined && collection !== undefined,
    collection: await collectionCardOf(visit, collection),
    collectionsUrl: collection === undefined && choice.collection.ids.length > 0 ? urls.collections() : undefined,
    key: snapshot.settings.access && { isUsed: needsKey, commands: keyCommands(base) },
    editors: [...editorCommands(base, ofEndpoints), openCodeSettings(scoped, needsKey)],
    mcp: mcpSettings(scoped, needsKey),
    pull: [
      {
        label: 'Write the skills to a folder, with a lock file',
        line: pullLine(needsKey, base, scope),
        note: 'This needs the skill-catalog package on that machine.',
      },
    ],
    curl: curlCommands(base, scope, needsKey, listed[0]?.name),
  };
}
