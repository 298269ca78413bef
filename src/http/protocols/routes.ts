import type { Reader } from '../../catalog/reader.js';
import { indexV2 } from '../../protocols/well-known.js';
import type { App, Services } from '../context.js';
import { mcpRoutes } from './mcp.js';
import { wellKnownRoutes } from './well-known.js';

export async function protocolRoutes(app: App, services: Services): Promise<void> {
  await app.register(wellKnownRoutes, services);
  await app.register(mcpRoutes, services);
}

/** Hashes every archive, which is nearly all the work of either index. */
export async function preloadProtocols(reader: Reader): Promise<void> {
  await indexV2(reader.view().listed, reader);
}
