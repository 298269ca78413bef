import { isLoopback } from '../access/loopback.js';
import { fetchThrough } from '../access/proxy.js';
import type { Fetch } from '../client/options.js';

/** The `fetch` for a command whose requests all go to one catalog. Many build machines have no way out but a proxy. */
export function pullFetch(environment: NodeJS.ProcessEnv, onRateLimit: () => void): Fetch {
  let chosen: typeof fetch | undefined;
  return async (url, init) => {
    chosen ??= isLoopback(new URL(url).hostname) ? fetch : await fetchThrough(new URL(url), environment);
    const response = await chosen(url, init);
    if (response.status === 429) onRateLimit();
    return response;
  };
}
