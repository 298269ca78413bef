const variable = (environment: NodeJS.ProcessEnv, name: string) =>
  environment[name] || environment[name.toUpperCase()] || undefined;

function isExempt({ hostname, port, protocol }: URL, entry: string): boolean {
  const domain = entry.toLowerCase().replace(/^\*?\./, '');
  const names = [hostname.replace(/^\[|\]$/g, ''), `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return domain === '*' || names.some((name) => `.${name}`.endsWith(`.${domain}`));
}

/**
 * The proxy that the variables give for a URL, as git and curl read them. undici's own reader warns that it is
 * experimental, and does not let `example.com` in `no_proxy` cover `login.example.com`.
 */
export function proxyFor(url: URL, environment: NodeJS.ProcessEnv): string | undefined {
  const proxy = variable(environment, url.protocol.replace(':', '_proxy'));
  const exempt = variable(environment, 'no_proxy')?.match(/[^\s,]+/g) ?? [];
  if (proxy === undefined || exempt.some((entry) => isExempt(url, entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** The `fetch` for requests to `url`, through the proxy that the variables name. Node's own ignores them. */
export async function fetchThrough(url: URL, environment: NodeJS.ProcessEnv): Promise<typeof fetch> {
  const uri = proxyFor(url, environment);
  if (uri === undefined) return fetch;
  const undici = await import('undici');
  // Proxies commonly tunnel only to the port of HTTPS.
  const dispatcher = new undici.ProxyAgent({ uri, proxyTunnel: false });
  // The library's types and those of Node's copy of it differ in name only.
  return (target, init) => undici.fetch(target as URL, { ...(init as object), dispatcher }) as never;
}
