const META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** Sends 2026-07-28 messages as the specification writes them, with no SDK on this side. */
export function mcpOf(service, { path = '/mcp', headers = {} } = {}) {
  async function call(method: string, params = {} as Record<string, unknown>) {
    const name = { 'resources/read': params.uri, 'tools/call': params.name }[method];
    const answer = await service.post(
      path,
      { jsonrpc: '2.0', id: 7, method, params: { ...params, _meta: META } },
      {
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': method,
        ...(name !== undefined && { 'mcp-name': name }),
        ...headers,
      },
    );
    return { ...answer, ...answer.json };
  }
  return {
    call,
    tool: (name: string, input: object) => call('tools/call', { name, arguments: input }),
    names: async () => (await call('skills/list')).result.skills.map(({ frontmatter }) => frontmatter.name),
  };
}
