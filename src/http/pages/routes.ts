import type { App, Services } from '../context.js';

export async function pageRoutes(app: App, services: Services): Promise<void> {
  void [app, services];
}
