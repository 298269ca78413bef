import {
  classifyInboundRequest,
  isJsonContentType,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { EVENT_STREAM, JSON_TYPE, type Exchange, type McpAnswer, type McpRequest } from './exchange.js';
import { callTool, LISTED_TOOLS, SERVER_INFO } from './tools.js';

const MODERN_VERSION = '2026-07-28';

const plainCallSchema = z.object({
  id: z.unknown(),
  method: z.literal('tools/call'),
  params: z.strictObject({
    name: z.enum(LISTED_TOOLS.map(({ name }) => name)),
    arguments: z.record(z.string(), z.unknown()).optional(),
    _meta: z.unknown().optional(),
  }),
});

/** Undefined for a call that the SDK may refuse. */
function eraOf({ message, headers }: McpRequest, tool: string): 'modern' | 'legacy' | undefined {
  const { 'mcp-protocol-version': version, 'mcp-method': method } = headers as Record<string, string>;
  if (!isJsonContentType(headers['content-type'])) return undefined;
  const { kind } = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body: message });
  if (kind === 'modern' && version === MODERN_VERSION && method === 'tools/call' && headers['mcp-name'] === tool)
    return kind;
  if (kind === 'legacy' && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version))) return kind;
  return undefined;
}

/**
 * Answers a faultless call of one of the tools with the bytes that the SDK would send. The SDK builds a server, a
 * transport and web streams for each message, with which a call costs three and a half times as much. Anything else
 * is left to it.
 */
export async function answerDirectly(request: McpRequest, exchange: Exchange): Promise<McpAnswer | undefined> {
  const call = plainCallSchema.safeParse(request.message).data;
  const era = call && eraOf(request, call.params.name);
  if (!era) return undefined;
  const result = await callTool(exchange, call.params);
  const json = (sent: object) => JSON.stringify({ result: sent, jsonrpc: '2.0', id: call.id });
  if (era === 'legacy') return { status: 200, type: EVENT_STREAM, body: `event: message\ndata: ${json(result)}\n\n` };
  const stamped = { ...result, resultType: 'complete', _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };
  return { status: 200, type: JSON_TYPE, body: json(stamped) };
}
