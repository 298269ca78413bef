import { ProtocolError, ProtocolErrorCode, type CallToolResult, type Tool } from '@modelcontextprotocol/server';
import { CatalogError } from '../../contract/errors.js';
import { packageInfo } from '../../contract/package-info.js';
import type { Pin, SkillReader } from '../../contract/reader.js';
import { adviceOn } from '../../tools/advice.js';
import type { Conversation } from '../../tools/conversation.js';
import { ACTIVATE_SKILL, AGENT_TOOLS } from '../../tools/tools.js';
import type { Exchange } from './exchange.js';

export const SERVER_INFO = { name: packageInfo.name, version: packageInfo.version };

export const LISTED_TOOLS: Tool[] = AGENT_TOOLS.map(({ name, title, description, inputSchema }) => ({
  name,
  title,
  description,
  inputSchema: inputSchema as Tool['inputSchema'],
  annotations: { readOnlyHint: true, openWorldHint: false },
}));

/** The caller's reader, noting in the log line what a tool asks of it. Names and pins arrive here checked. */
function audited({ reader, audit }: Exchange): SkillReader {
  function note(name: string, { source, revision }: Pin = {}): void {
    audit.skill = name;
    audit.source = source ?? reader.scope.source;
    audit.revision = revision;
  }
  return {
    discover: (options) => reader.discover(options),
    async search(query, options) {
      const { skills, isMiss } = await reader.rank(query, options);
      audit.search = { query, isMiss };
      const { missingSources } = reader.view(options);
      if (missingSources.length > 0) options?.onMissingSources?.(missingSources);
      return skills;
    },
    async activate(name, pin) {
      note(name, pin);
      const activation = await reader.activate(name, pin);
      note(name, activation);
      return activation;
    },
    async readResource(name, path, pin = {}) {
      note(name, pin);
      audit.resource = path;
      const content = await reader.readResource(name, path, pin);
      note(name, { source: reader.view(pin).find(name)?.skill.source, revision: content.revision });
      return content;
    },
  };
}

/** The endpoint is stateless, so a model carries its pins itself, as the activation tells it to. */
function conversationOf(exchange: Exchange): Conversation {
  const { reader, baseUrl, signal } = exchange;
  return {
    reader: audited(exchange),
    menu: async (options) => (await reader.menu(options)).block,
    scope: reader.scope,
    baseUrl,
    pins: {},
    keepsPins: false,
    activations: new Map(),
    signal,
  };
}

export async function callTool(
  exchange: Exchange,
  { name, arguments: input }: { name: string; arguments?: unknown },
): Promise<CallToolResult> {
  const tool = AGENT_TOOLS.find((each) => each.name === name);
  if (!tool) {
    const names = AGENT_TOOLS.map((each) => each.name).join(', ');
    const { message } = exchange.fail(new CatalogError('invalid_request', `There is no such tool. Use ${names}.`));
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  exchange.audit.tool = tool.name;
  exchange.audit.isActivation = tool === ACTIVATE_SKILL;
  try {
    const text = await tool.run(input, conversationOf(exchange));
    return { content: [{ type: 'text', text }] };
  } catch (thrown) {
    return { content: [{ type: 'text', text: adviceOn(exchange.fail(thrown)) }], isError: true };
  }
}
