import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wayBack } from '../../../src/pages/urls.js';
import { skillsNamed } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles } from '../../support/service.js';
import { cardsOn, keyFor, linkTo, signedInAs, textOf } from '../../pages/html.js';

const PAGE = '/ui/skills/open?source=local';
const STAFF = signedInAs('staff');
const serve = (...groups) =>
  serveFiles(skillsNamed('open'), {
    access: { keys: [keyFor('staff'), keyFor('admin')], rules: [{ groups, allow: ['*/*'] }] },
  });

test('signing in asks for a key, and comes back to the page', async () => {
  const { get } = await serve('anonymous');
  const link = linkTo((await get(PAGE)).text, 'Sign in');
  const asked = await get(link);
  expect(asked.headers['www-authenticate']).toMatch(/^Basic /);
  expect(linkTo(asked.text, 'Enter a key')).toBe(link);
  expect((await get(link, STAFF)).headers.location).toBe(PAGE);
  expect(textOf((await get(PAGE, STAFF)).text)).toContain('Signed in as staff');
  expect((await get(PAGE, STAFF)).headers['cache-control']).toBe('private, no-store');
  expect(cardsOn((await get('/ui?sign-in=1', STAFF)).text)).toEqual(['open']);
});

test('changing the key asks until another comes', async () => {
  const { get } = await serve('anonymous');
  const link = linkTo((await get(PAGE, STAFF)).text, 'Change key');
  expect((await get(link, STAFF)).headers['www-authenticate']).toMatch(/^Basic /);
  expect(textOf((await get(link, STAFF)).text)).not.toContain('Signed in as');
  expect((await get(link, signedInAs('admin'))).headers.location).toBe(PAGE);
});

test('signing out refuses the key without a prompt, and then says truly whether it is gone', async () => {
  const [open, closed] = [await serve('anonymous'), await serve('staff')];
  const { status, headers, text } = await open.get(linkTo((await open.get(PAGE, STAFF)).text, 'Sign out'), STAFF);
  expect(status).toBe(401);
  expect(headers['www-authenticate']).not.toContain('Basic');
  const next = linkTo(text, 'Continue');
  expect(headers.refresh).toBe(`0; url=${next}`);
  expect((await open.get(next)).headers.location).toBe(PAGE);
  expect(textOf((await open.get(next, STAFF)).text)).toContain('Still signed in');
  expect((await closed.get(linkTo((await closed.get(next)).text, 'Sign in again'), STAFF)).headers.location).toBe(PAGE);
});

test('without access rules there is nothing to sign in to', async () => {
  const { get } = await serveFiles(skillsNamed('open'));
  expect(textOf((await get('/ui')).text)).not.toMatch(/Sign(ed)? (in|out)/);
  expect((await get('/ui/sign-out')).headers.location).toBe('/ui');
});

test('the way back is always one of the pages, in a form that a header can hold', () => {
  const unit = fc.constantFrom(...'/ui / // .. \\ @ example.com https: ? # %2e \t \r\n 中 sign-out'.split(' '));
  fc.assert(
    fc.property(fc.constantFrom('', '/ui', '/ui/'), fc.string({ unit }), (start, rest) => {
      const path = wayBack(start + rest);
      expect(path).toMatch(/^[!-~]+$/);
      expect(new URL(path, 'https://own.test').href).toMatch(/^https:\/\/own\.test\/ui($|\?|\/(?!sign-out))/);
    }),
    RUNS,
  );
});
