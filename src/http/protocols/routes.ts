import type { Reader } from '../../catalog/reader.js';
import type { App, Services } from '../context.js';

export async function protocolRoutes(app: App, services: Services): Promise<void> {
  void [app, services];
}

export async function preloadProtocols(reader: Reader): Promise<void> {
  void reader;
}
