const VERSION = '2026-07-28';

/** One MCP request as it goes over the wire, so that a test sees the whole answer and its request id. */
export function callMcp({ post }, path: string, method: string, params, headers = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': VERSION,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const name = params.name ?? params.uri;
  return post(
    path,
    { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
    {
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': VERSION,
      'mcp-method': method,
      ...(name && { 'mcp-name': name }),
      ...headers,
    },
  );
}

export const callTool = (service, name: string, input: object, headers = {}) =>
  callMcp(service, '/mcp', 'tools/call', { name, arguments: input }, headers);
