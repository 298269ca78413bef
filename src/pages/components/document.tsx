import { createHash } from 'node:crypto';
import type { ComponentChildren } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { packageInfo } from '../../contract/package-info.js';
import { escapeXml } from '../../contract/prompts.js';
import { revealInvisible } from '../../inventory/invisible.js';
import type { Frame, Heading } from '../model/frame.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

export interface Html {
  type: string;
  body: string;
  headers: Record<string, string>;
}

const allowed = (inline: string) => `'sha256-${createHash('sha256').update(inline).digest('base64')}'`;
const [ALLOWED_STYLE, ALLOWED_SCRIPT] = [allowed(STYLE), allowed(SCRIPT)];
const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0f766e"/><path d="M7 7.5h4M7 12h7M7 16.5h10" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>',
)}`;

function policy(origin: string | undefined): string {
  const own = origin === undefined ? "'self'" : `'self' ${origin}`;
  return [
    "default-src 'none'",
    `style-src ${ALLOWED_STYLE}`,
    `img-src ${own} data:`,
    `script-src ${ALLOWED_SCRIPT}`,
    `form-action ${own}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

function Navigation({ homeUrl, tabs, signedInAs, accountLinks, tab }: Frame & Pick<Heading, 'tab'>) {
  return (
    <header class="site">
      <a class="brand" href={homeUrl}>
        <img src={ICON} alt="" width="24" height="24" />
        {packageInfo.name}
      </a>
      <nav aria-label="Site">
        {Object.entries(tabs).map(([label, url]) => (
          <a href={url} aria-current={label === tab ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="account">
        {signedInAs !== undefined && <span>Signed in as {signedInAs}</span>}
        {accountLinks.map(({ label, url }) => (
          <a href={url}>{label}</a>
        ))}
      </div>
    </header>
  );
}

/** Every page leaves through here. The style and script are inline, so that a page needs no second request, even as a 401. */
export function renderDocument(frame: Frame, { title, tab }: Heading, content: ComponentChildren): Html {
  const html = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · ${packageInfo.name}`}</title>
        <link rel="icon" href={ICON} />
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
        <script type="module" dangerouslySetInnerHTML={{ __html: SCRIPT }} />
      </head>
      <body data-signed-in={frame.signedInAs === undefined ? undefined : ''}>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Navigation {...frame} tab={tab} />
        <main id="main">{content}</main>
      </body>
    </html>,
  );
  return {
    type: 'text/html; charset=utf-8',
    body: `<!doctype html>${revealInvisible(html, escapeXml)}`,
    headers: {
      'content-security-policy': policy(frame.origin),
      // Back shows a stored page without asking, even after its reader has signed out.
      ...(frame.signedInAs !== undefined && { 'cache-control': 'private, no-store' }),
      'referrer-policy': 'no-referrer',
      'x-dns-prefetch-control': 'off',
    },
  };
}
