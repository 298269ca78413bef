import { z } from 'zod';
import type { CatalogError } from '../contract/errors.js';
import { baseUrlSchema, checked } from '../contract/requests.js';

/** A header whose value is undefined is left out. */
type HeaderValues = Record<string, string | undefined> | Headers;
type GivenOrAsked<Value> = Value | (() => Value | Promise<Value>);

// Only what the client needs, so that undici's `fetch` fits as well as the global one.
export type FetchRequest = { method: string; headers: Record<string, string>; body?: string; signal: AbortSignal };
export type FetchResponse = Pick<Response, 'status' | 'headers'> & { body: { getReader(): unknown } | null };
export type Fetch = (url: string, init: FetchRequest) => Promise<FetchResponse>;

/** A cached answer was used, because the service gave none. */
export interface StaleAnswer {
  url: string;
  /** Since the service last gave or confirmed it. */
  ageMs: number;
  /** What the call would have failed with. */
  error: CatalogError;
}

export interface ClientOptions {
  /** Where the catalog is served, with any path prefix. */
  baseUrl: string;
  /** An API key or an OIDC token. A function is asked before each request, so it can renew one that expires. */
  token?: GivenOrAsked<string>;
  /** Added to each request. A function is asked before each one. */
  headers?: GivenOrAsked<HeaderValues>;
  /** In place of the global `fetch`. */
  fetch?: Fetch;
  /** How long the server may stay silent, before an answer or within one. 30,000 by default. */
  timeoutMs?: number;
  /** How long a whole call may take, with its pages, retries and waits. No bound by default. */
  deadlineMs?: number;
  /** Further tries after a 429, 502, 503, 504 or a failed connection. 3 by default. */
  retries?: number;
  /** How old a cached answer may be, to be used when the service is down or hangs. 0, which is never, by default. */
  staleIfErrorMs?: number;
  /** Told of each cached answer that is used in this way. */
  onStale?: (answer: StaleAnswer) => void;
}

/** What every method takes in its last argument. */
export interface CallOptions {
  signal?: AbortSignal;
  /** Added to the client's, for this call. */
  headers?: HeaderValues;
  /** Told, as the client's is, if this call uses a cached answer. */
  onStale?: (answer: StaleAnswer) => void;
}

const callback = z.custom((value) => typeof value === 'function', 'must be a function').optional();

const settingsSchema = z.object({
  baseUrl: baseUrlSchema,
  timeoutMs: z.int32().positive().default(30_000),
  deadlineMs: z.int32().positive().default(Infinity),
  retries: z.int().min(0).default(3),
  staleIfErrorMs: z.number().min(0).or(z.literal(Infinity)).default(0),
  fetch: callback,
  onStale: callback,
});

export type ClientSettings = ClientOptions &
  Required<Pick<ClientOptions, 'timeoutMs' | 'deadlineMs' | 'retries' | 'staleIfErrorMs'>>;

export function settingsOf(options: ClientOptions): ClientSettings {
  const { token, headers, fetch, onStale } = options;
  return { ...checked(settingsSchema, options), token, headers, fetch, onStale };
}

// Checked here because fetch would quote a bad header, secret and all, in its error.
const headerValue = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, 'must be printable ASCII')
  .optional();
const sentSchema = z.object({
  token: headerValue,
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), headerValue),
});

function entriesOf(values: HeaderValues = {}): [string, string | undefined][] {
  if (!(values instanceof Headers)) return Object.entries(values);
  const entries: [string, string][] = [];
  values.forEach((value, name) => entries.push([name, value]));
  return entries;
}

/** The caller's own headers for one request, the credential among them, by their lower-case names. */
export async function callerHeaders(settings: ClientSettings, call: CallOptions): Promise<Record<string, string>> {
  const ofClient = typeof settings.headers === 'function' ? await settings.headers() : settings.headers;
  const given = [...entriesOf(ofClient), ...entriesOf(call.headers)].filter(([, value]) => value !== undefined);
  const { token, headers } = checked(sentSchema, {
    token: typeof settings.token === 'function' ? await settings.token() : settings.token,
    headers: Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value])),
  });
  return { ...headers, ...(token && { authorization: `Bearer ${token}` }) };
}
