import { expect, test } from 'vitest';
import { sourceSchema } from '../../src/config/source-schema.js';
import { compareSettings, identityOf } from '../../src/sources/settings.js';

const FOLDER = { dir: '/srv/skills' };
const REPOSITORY = { git: 'https://git.example.com/skills.git' };
const entry = (fields) => sourceSchema.parse({ id: 'team', ...fields });

test.each([
  [FOLDER, { ...FOLDER, unlisted: true }, 'location skills all needsNoClone'],
  [FOLDER, { ...FOLDER, exclude: 'drafts' }, 'location needsNoClone'],
  [FOLDER, { dir: '/srv/other' }, 'skills needsNoClone'],
  [FOLDER, REPOSITORY, 'skills'],
  [REPOSITORY, FOLDER, 'skills needsNoClone'],
  [REPOSITORY, { ...REPOSITORY, path: '.' }, 'location skills all needsNoClone'],
  [REPOSITORY, { ...REPOSITORY, tokenEnv: 'TOKEN' }, 'location skills needsNoClone'],
  [REPOSITORY, { ...REPOSITORY, path: 'team' }, 'location needsNoClone'],
  [REPOSITORY, { ...REPOSITORY, ref: 'stable' }, 'location skills'],
  [REPOSITORY, { git: 'https://git.example.com/other.git' }, 'skills'],
])('%j and then %j agree on %s', (earlier, later, agreed) => {
  const agreement = Object.entries(compareSettings(entry(earlier), entry(later)));
  expect(agreement.flatMap(([key, holds]) => (holds ? key : [])).join(' ')).toBe(agreed);
});

test('each folder, ref and path is a source of its own, whatever its rules', () => {
  const all = [
    FOLDER,
    REPOSITORY,
    { ...REPOSITORY, ref: 'a' },
    { ...REPOSITORY, path: 'a' },
    { ...FOLDER, id: 'other' },
  ];
  expect(new Set(all.map(entry).map(identityOf)).size).toBe(all.length);
  expect(identityOf(entry({ ...FOLDER, exclude: 'drafts' }))).toBe(identityOf(entry(FOLDER)));
});
