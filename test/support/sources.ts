import { tempFolder, writeFiles, type Files } from './files.js';
import { makeRepository, serveRepository } from './git.js';
import { startService } from './service.js';

/** Each kind of source behind one shape: its config entry, and a way to change its files. */
export const SOURCE_KINDS = {
  folder: async (files: Files) => {
    const dir = tempFolder(files);
    return { entry: { dir }, change: (changes: Files) => writeFiles(dir, changes) };
  },
  git: async (files: Files) => {
    const repository = makeRepository(files);
    const { url } = await serveRepository(repository, 'reader:a-token');
    return {
      entry: { git: url, tokenEnv: 'SKILLS_TOKEN' },
      change: (changes: Files) => void repository.commit(changes),
    };
  },
};

/** The service over one source for each key of `contents`, in that order. */
export async function serveKind(kind: string, contents: Record<string, Files>, settings = {}) {
  const ids = Object.keys(contents);
  const made = await Promise.all(ids.map((id) => SOURCE_KINDS[kind](contents[id])));
  const service = await startService(
    { sources: ids.map((id, index) => ({ id, ...made[index].entry })), ...settings },
    { environment: { SKILLS_TOKEN: 'reader:a-token' } },
  );
  const change = async (id: string, changes: Files) => {
    made[ids.indexOf(id)].change(changes);
    return (await service.post(`/sources/${id}/sync`)).json;
  };
  return { ...service, change };
}

/** The service over one git source, "team". */
export async function serveGit(url: string, source = {}, settings = {}, options = {}) {
  const service = await startService({ sources: [{ id: 'team', git: url, ...source }], ...settings }, options);
  return {
    ...service,
    sync: async () => (await service.post('/sources/team/sync')).json,
    skill: async (name: string, revision?: string) =>
      (await service.get(`/skills/${name}${revision ? `?revision=${revision}` : ''}`)).json,
  };
}
