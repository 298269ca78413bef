import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGitAddress } from '../../src/config/git-address.js';
import { resolveConfig } from '../../src/config/resolve.js';
import { RUNS } from '../support/properties.js';
import { read, withSource } from './support.js';

const HUB = 'https://github.com/org/skills';

test.each([
  [`${HUB}.git#v1.10`, `${HUB}.git`, 'v1.10', undefined],
  ['git@git.example.com:org/skills.git#stable', 'git@git.example.com:org/skills.git', 'stable', undefined],
  [`${HUB}/tree/main`, HUB, 'main', undefined],
  [`${HUB}/tree/main/team/support/`, HUB, 'main', 'team/support'],
  [`${HUB}/tree/feature/new/team#feature/new`, HUB, 'feature/new', 'team'],
  [`${HUB}/blob/main/help%20desk/SKILL.md?plain=1#L3`, HUB, 'main', 'help desk'],
  [`${HUB}?tab=readme-ov-file#install`, HUB, undefined, undefined],
  [
    'https://gitlab.com/a/b/skills/-/tree/main/team?ref_type=heads',
    'https://gitlab.com/a/b/skills.git',
    'main',
    'team',
  ],
  ['https://codeberg.org/org/skills/src/branch/main/team', 'https://codeberg.org/org/skills', 'main', 'team'],
  ['https://bitbucket.org/org/skills/src/main/', 'https://bitbucket.org/org/skills', 'main', undefined],
  [
    'https://x.example.com/projects/P/repos/skills/browse/team?at=v1',
    'https://x.example.com/scm/P/skills.git',
    'v1',
    'team',
  ],
  [
    'https://dev.azure.com/o/p/_git/skills?path=/team&version=GBa/b',
    'https://dev.azure.com/o/p/_git/skills',
    'a/b',
    'team',
  ],
])('%s means the same in the file and on the command line', (address, git, ref, path = '') => {
  for (const [source] of [read(withSource(`git: ${address}`)).sources, resolveConfig([address], {}, {}).sources])
    expect([source.git, source.ref, source.path]).toEqual([git, ref, path]);
  expect(resolveConfig([address], {}, {}).sources[0].id).toBe('skills');
});

test('the key ref says where a branch with a slash ends', () => {
  const { sources } = read(withSource(`git: ${HUB}/tree/feature/new/team`, 'ref: feature/new'));
  expect(sources).toMatchObject([{ git: HUB, ref: 'feature/new', path: 'team' }]);
});

test.each([
  HUB,
  'https://git.example.com/org/group/tree/skills.git',
  'https://git.example.com/org/team/src/skills',
  'https://user@dev.azure.com/org/project/_git/skills',
  'https://GIT.example.com:443/skills/',
  'ssh://git@git.example.com/org/team/tree/main',
])('the clone address %s is kept to the letter, since it names a clone in the cache', (git) => {
  expect(readGitAddress(git)).toEqual({ git });
});

test('no address makes the reader throw, or leads to another host', () => {
  const piece = fc.constantFrom(
    '/',
    '/tree/',
    '/-/blob/',
    '/_git/',
    '?path=',
    '?tab=',
    '#',
    '%',
    '%2e',
    '..',
    '@',
    'a',
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string())), (pieces) => {
      expect(new URL(readGitAddress(`${HUB}${pieces.join('')}`).git).host).toBe('github.com');
    }),
    RUNS,
  );
});
