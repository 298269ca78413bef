import type { Scope } from '../../contract/scope.js';
import type { Frame, Link, SignOutModel } from '../model/frame.js';
import { urlsOf, type PageVisit } from '../visit.js';

/** A token comes from a proxy, so it is not the browser's to change or forget. */
export function accountLinksOf(visit: PageVisit): Link[] {
  const { caller, snapshot, here } = visit;
  const urls = urlsOf(visit);
  if (!snapshot.settings.access?.keys.length || caller?.credential === 'token') return [];
  if (caller?.credential !== 'key') return [{ label: 'Sign in', url: urls.signIn(here) }];
  return [
    { label: 'Change key', url: urls.signIn(here, caller.id) },
    { label: 'Sign out', url: urls.signOut(here) },
  ];
}

/** The tabs keep the source and the collection that were chosen. */
export function loadFrame(visit: PageVisit, scope: Scope = {}): Frame {
  const { baseUrl } = visit.snapshot.settings;
  const urls = urlsOf(visit, scope);
  return {
    origin: baseUrl && new URL(baseUrl).origin,
    homeUrl: urlsOf(visit).catalog(),
    tabs: {
      Skills: urls.catalog(),
      Collections: urls.collections(),
      Connect: urls.connect(),
      Problems: urls.problems(),
      API: `${urls.base}/docs`,
    },
    signedInAs: visit.caller?.credential === 'none' ? undefined : visit.caller?.id,
    accountLinks: accountLinksOf(visit),
  };
}

export function loadSignOut(visit: PageVisit, step: 'begun' | 'done' | 'key-kept'): SignOutModel {
  const { here } = visit;
  const urls = urlsOf(visit);
  const steps = {
    begun: {
      title: 'Signing out',
      detail: 'Your browser is being told to forget your key.',
      links: [{ label: 'Continue', url: urls.signedOut(here) }],
    },
    done: {
      title: 'Signed out',
      detail: 'This browser no longer sends your key.',
      links: [{ label: 'Sign in again', url: urls.signIn(here) }],
    },
    'key-kept': {
      title: 'Still signed in',
      detail:
        'This browser, or a proxy in between, still sends your key. Go back, choose “Change key” and cancel the prompt, or close the browser.',
      links: [{ label: 'Go back', url: urls.base + here }],
    },
  };
  return steps[step];
}
