import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { answerDirectly } from './direct.js';
import { EVENT_STREAM, JSON_TYPE, type Exchange, type McpAnswer, type McpRequest } from './exchange.js';
import { INDEX_URI, McpSkills } from './skills.js';
import { callTool, LISTED_TOOLS, SERVER_INFO } from './tools.js';

const INTRODUCTION =
  'This server holds skills: instructions for particular kinds of task. Call activate_skill for one that fits the task, ' +
  'search_skills to find one, and read_skill_resource for the files that its instructions point to.';
// Hosts cut longer instructions.
const MAX_INSTRUCTIONS = 2000;
const GIVING_INSTRUCTIONS = ['initialize', 'server/discover'];
const LISTS = ['skills/list', 'resources/list'];
const FIXED_TTL_MS = 300_000;

async function instructionsFor({ reader }: Exchange): Promise<string> {
  const { block } = await reader.menu({ maxCharacters: MAX_INSTRUCTIONS - INTRODUCTION.length - 1 });
  return `${INTRODUCTION}\n${block}`.trimEnd();
}

function serverFor(exchange: Exchange, instructions: string | undefined): McpServer {
  const cacheScope = exchange.isPrivate ? 'private' : 'public';
  // A skill can change at any moment, and a kept file would then fail the digest of a fresh entry.
  const changing = { ttlMs: 0, cacheScope } as const;
  const fixed = { ttlMs: FIXED_TTL_MS, cacheScope } as const;
  const skills = new McpSkills(exchange);
  const mcp = new McpServer(SERVER_INFO, {
    instructions,
    extensions: [new SkillsExtension({ source: skills, cacheHint: changing })],
    // With listChanged, each subscriber would hold a stream open on one replica.
    capabilities: { resources: { listChanged: false }, tools: { listChanged: false } },
    cacheHints: {
      'server/discover': changing,
      'tools/list': fixed,
      'resources/templates/list': fixed,
      'resources/list': changing,
    },
  });
  mcp.server.setRequestHandler('resources/list', ({ params }) => skills.listSkillFiles(params ?? {}));
  // Not registerTool, whose check of the input would refuse what the tools are written to forgive.
  mcp.server.setRequestHandler('tools/list', () => ({ tools: LISTED_TOOLS }));
  mcp.server.setRequestHandler('tools/call', ({ params }) => callTool(exchange, params));
  return mcp;
}

export async function answerThroughSdk({ message, headers }: McpRequest, exchange: Exchange): Promise<McpAnswer> {
  const instructions = GIVING_INSTRUCTIONS.includes(message.method ?? '') ? await instructionsFor(exchange) : undefined;
  const request = new Request('http://localhost/mcp', {
    method: 'POST',
    // The SDK refuses a caller who takes only one of these. `answerMcp` gives that caller what it takes.
    headers: { ...(headers as Record<string, string>), accept: `${JSON_TYPE}, ${EVENT_STREAM}` },
    signal: exchange.signal,
  });
  const handler = createMcpHandler(() => serverFor(exchange, instructions), { keepAliveMs: 0 });
  const answer = await handler.fetch(request, { parsedBody: message });
  return { status: answer.status, type: answer.headers.get('content-type'), body: await answer.text() };
}

/** The last message of a stream of events, which is the answer to the request. */
function asPlainJson({ status, body }: McpAnswer): McpAnswer {
  const data = body.split('\n').findLast((line) => line.startsWith('data: ')) ?? '';
  return { status, type: JSON_TYPE, body: data.slice('data: '.length) };
}

/** Answers one message of either protocol era. Nothing outlives it, so any replica can take the next. */
export async function answerMcp(request: McpRequest, exchange: Exchange): Promise<McpAnswer> {
  const { method = '', params } = request.message;
  // Hosts drop the skills that a list lacks. This fails here, since the SDK would send the error under status 200.
  if (LISTS.includes(method) || params?.uri === INDEX_URI) exchange.reader.requireComplete();
  const answer = (await answerDirectly(request, exchange)) ?? (await answerThroughSdk(request, exchange));
  const takesEvents = request.headers.accept?.includes(EVENT_STREAM);
  return answer.type === EVENT_STREAM && !takesEvents ? asPlainJson(answer) : answer;
}
