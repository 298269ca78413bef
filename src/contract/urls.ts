import type { Pin } from './reader.js';

export function withQuery(url: string, parameters: Record<string, string | number | undefined>): string {
  const pairs = Object.entries(parameters).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${encodeURIComponent(value)}`,
  );
  return pairs.length ? `${url}?${pairs.join('&')}` : url;
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

export function skillUrl(base: string, name: string, { source, revision }: Pin = {}): string {
  return withQuery(`${base}/skills/${name}`, { source, revision });
}

export function resourceUrl(base: string, name: string, path: string, { source, revision }: Pin = {}): string {
  return withQuery(`${base}/skills/${name}/resources/${encodePath(path)}`, { source, revision });
}

export function archiveUrl(base: string, name: string, { source, revision }: Pin = {}): string {
  return withQuery(`${base}/skills/${name}/archive.zip`, { source, revision });
}
