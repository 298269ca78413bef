import { bearer, keyFor } from '../access/company.js';
import { skillText, tempFolder, type Files } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';

export const manifest = (id: string) => ({ [`${id}/.claude-plugin/plugin.json`]: JSON.stringify({ name: id }) });

/** A plugin with one skill, whose instructions are `<plugin> <name>` unless `body` is given. */
export const pluginSkill = (id: string, name: string, body = `${id} ${name}`) => ({
  ...manifest(id),
  [`${id}/skills/${name}/SKILL.md`]: skillText(name, { body }),
});

/** One key for each entry, which allows its patterns. `as(id)` gives that key's headers. */
export const accessFor = (allowed: Record<string, string[]>) => ({
  access: {
    keys: Object.keys(allowed).map((id) => keyFor(id, id)),
    rules: Object.entries(allowed).map(([id, allow]) => ({ groups: [id], allow, operator: id === 'all' })),
  },
});
export const as = (id: string) => bearer(`${id}-key`);

/** One folder source for each key, in that order. */
export function serveFolders(contents: Record<string, Files>, settings = {}) {
  const sources = Object.entries(contents).map(([id, files]) => ({ id, dir: tempFolder(files) }));
  return startService({ sources, ...settings });
}

/** The git source "team", with a way to commit to it and to add keys to the config. */
export async function serveTeam(files: Files, source = {}, settings = {}) {
  const repository = makeRepository(files);
  const config = { sources: [{ id: 'team', git: repository.url, ...source }], ...settings };
  const service = await startService(config);
  return {
    ...service,
    repository,
    commit: (changes: Files) => (repository.commit(changes), service.catalog.sync('team')),
    revisionOf: async (name: string) => (await service.catalog.reader().activate(name)).revision,
    configure: (more: object) => service.apply({ ...config, ...more }),
  };
}

/** The instructions that a path gives, or else its status. */
export async function outcome({ get }, path: string, headers = {}) {
  const { status, json } = await get(`/skills/${path}`, headers);
  return json.instructions ?? status;
}
