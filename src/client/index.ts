export { CatalogError } from '../contract/errors.js';
export type { Activation, Collection, Diagnostic, Resource, SkillSummary } from '../contract/api.js';
export { createClient, type CatalogClient, type SkillClient } from './client.js';
export { skillTools, type SkillTool, type SkillToolOptions } from './skill-tools.js';
export type { Download, DownloadOptions } from './download.js';
export type { ClientOptions } from './options.js';
