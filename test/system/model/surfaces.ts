import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { unzipSync } from 'fflate';
import { tempFolder } from '../../support/files.js';
import type { Random } from './random.js';
import { INNER_NAME, NAMES, PLUGINS } from './repository.js';

export interface Answer {
  request: string;
  status: number;
  text: string;
}

const MAX_FOLLOWED_LINKS = 6;
const MCP_VERSION = '2026-07-28';
const MCP_META = {
  'io.modelcontextprotocol/protocolVersion': MCP_VERSION,
  'io.modelcontextprotocol/clientCapabilities': {},
};
const SCOPES = [
  { query: '', prefix: '', git: 'catalog' },
  { query: 'source=a', prefix: '/sources/a', git: 'sources/a' },
  { query: 'source=b', prefix: '/sources/b', git: 'sources/b' },
  { query: 'collection=desk', prefix: '/collections/desk', git: 'collections/desk' },
];
const FILES = ['SKILL.md', 'guide.md', `${INNER_NAME}/SKILL.md`, `${INNER_NAME}/guide.md`];

/** Each of these must deliver a marker in every run, or the requests for it have gone out of date. */
export const SURFACES = [
  /^\/skills\?include/,
  /^\/skills\?format=prompt/,
  /^\/skills\?q=/,
  /\/resources\//,
  /\/archive\.zip/,
  /\/\.well-known\/agent-skills\//,
  /\/\.well-known\/skills\//,
  /"uri":"skill:/,
  /search_skills/,
  /activate_skill/,
  /read_skill_resource/,
  /^git clone/,
  /^\/ui\?/,
  /^\/ui\/skills\//,
];

export const spellingsOf = (name: string) => [name, ...PLUGINS.map((plugin) => `${plugin}:${name}`)];

const run = promisify(execFile);
const found = (text: string, pattern: RegExp) => [...new Set(Array.from(text.matchAll(pattern), ([, part]) => part))];

function textOf(bytes: Buffer) {
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  return (isZip ? Buffer.concat(Object.values(unzipSync(bytes))) : bytes).toString();
}

/** One caller, who tries every way in and keeps all that it is sent. */
export class Visitor {
  readonly answers: Answer[] = [];
  readonly #authorization: string;

  constructor(
    private readonly url: string,
    key: string,
    private readonly random: Random,
  ) {
    this.#authorization = `Bearer ${key}`;
  }

  async send(path: string, body?: object, headers = {}): Promise<Answer> {
    const sent = request(new URL(path, this.url), {
      method: body ? 'POST' : 'GET',
      headers: { authorization: this.#authorization, ...(body && { 'content-type': 'application/json' }), ...headers },
    });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const text = textOf(Buffer.concat(await response.toArray()));
    const answer = {
      request: `${path} ${JSON.stringify(body?.['params'] ?? body) ?? ''}`,
      status: response.statusCode,
      text,
    };
    this.answers.push(answer);
    return answer;
  }

  /** Asks for a path, and then for some of what the answer links to. */
  async #follow(path: string, links: RegExp, most = MAX_FOLLOWED_LINKS) {
    const { text } = await this.send(path);
    const chosen = this.random.some(found(text, links), most);
    await Promise.all(chosen.map((link) => this.send(new URL(link.replaceAll('&amp;', '&'), this.url + path).href)));
  }

  #mcp(prefix: string, method: string, params = {} as Record<string, unknown>) {
    const name = params.uri ?? params.name;
    return this.send(
      `${prefix}/mcp`,
      { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta: MCP_META } },
      {
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': MCP_VERSION,
        'mcp-method': method,
        ...(name && { 'mcp-name': name }),
      },
    );
  }

  #tool(name: string, input: object) {
    return this.#mcp('', 'tools/call', { name, arguments: input });
  }

  async #clone(repository: string) {
    const folder = join(tempFolder(), 'clone');
    const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_TERMINAL_PROMPT: '0' };
    const header = `http.extraHeader=Authorization: ${this.#authorization}`;
    const path = `/git/${repository}.git`;
    if ((await this.send(`${path}/info/refs?service=git-upload-pack`)).status !== 200) return;
    await run('git', ['-c', header, 'clone', '--quiet', '--mirror', '--template=', this.url + path, folder], { env });
    const { stdout } = await run('git', ['-C', folder, 'cat-file', '--batch-all-objects', '--batch'], { env });
    this.answers.push({ request: `git clone ${path}`, status: 200, text: stdout });
  }

  async #mcpListings(prefix: string) {
    const methods = ['server/discover', 'skills/list', 'resources/list', 'tools/list'];
    const answers = await Promise.all(methods.map((method) => this.#mcp(prefix, method)));
    const uris = found(answers.map(({ text }) => text).join(''), /"(skill:\/\/[^"]+)"/g);
    const chosen = ['skill://index.json', ...this.random.some(uris, MAX_FOLLOWED_LINKS)];
    await Promise.all(chosen.map((uri) => this.#mcp(prefix, 'resources/read', { uri })));
  }

  /** All that names no skill, in one scope. */
  listings() {
    const { query, prefix, git } = this.random.pick(SCOPES);
    const lists = ['include=frontmatter,revision', 'format=prompt', 'format=prompt&budget=2000', 'q=does+the+work'];
    return Promise.all([
      ...lists.map((list) => this.send(`/skills?${[list, query].filter(Boolean).join('&')}`)),
      ...['/diagnostics', '/ui', '/ui/problems', '/ui/connect'].map((path) => this.send(`${path}?${query}`)),
      ...['/collections', '/ui/collections', '/ui?q=does+the+work'].map((path) => this.send(path)),
      this.#follow(`${prefix}/.well-known/agent-skills/index.json`, /"url":"([^"]+)"/g),
      this.send(`${prefix}/.well-known/skills/index.json`),
      this.send(`${prefix}/.well-known/skills/${this.random.pick(NAMES)}/${this.random.pick(FILES)}`),
      this.#mcpListings(prefix),
      this.#tool('search_skills', { query: 'does the work' }),
      this.#clone(git),
    ]);
  }

  /** One name, with or without a pin: its activation and, if there is one, its files and history on each surface. */
  async skill(name: string, source: string, revision?: string) {
    const pin = `source=${source}${revision ? `&revision=${revision}` : ''}`;
    const activation = await this.send(`/skills/${name}?${pin}`);
    const links = found(activation.text, /"(?:url|archiveUrl)":"([^"]+)"/g);
    const path = this.random.pick([...FILES, '../../NOTES.md', `../${this.random.pick(NAMES)}/guide.md`]);
    const ways = [
      () => Promise.all(links.map((link) => this.send(link))),
      () => this.send(`/skills/${name}/resources/${this.random.pick(FILES)}?${pin}`),
      () => this.send(`/skills/${name}/archive.zip?${pin}`),
      () => this.#tool('activate_skill', { name, source, revision }),
      () => this.#tool('read_skill_resource', { name, source, revision, path }),
      () => this.#tool('read_skill_resource', { name, source, revision, path: '.', find: 'of' }),
      () => this.#follow(`/ui/skills/${name}?${pin}`, /href="(\/ui\/skills\/[^"#]+)/g, 3),
      () => this.send(`/ui/skills/${name}?source=${source}&from=${revision ?? '0000'}`),
    ];
    const chosen = this.random.some(ways, activation.status === 200 ? 3 : 1);
    await Promise.all([...chosen.map((way) => way()), revision ?? this.send(`/skills/${name}/versions?${pin}`)]);
    return activation;
  }
}
