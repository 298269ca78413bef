import { createRequire } from 'node:module';

export const packageInfo = createRequire(import.meta.url)('../../package.json') as { name: string; version: string };
