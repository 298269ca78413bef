import type { FastifyRequest, RouteOptions } from 'fastify';
import type { z } from 'zod';
import { nearestKey } from '../config/nearest-key.js';
import { clipped } from '../contract/text.js';
import { CatalogError } from '../contract/errors.js';

// The API's own routes. Pages and protocols take what browsers and other people's clients add.
const STRICT_ROUTES = /^\/(?:skills|explain)(?:\/|$)|^\/(?:search|collections|diagnostics)$/;
// Cache-busters and trackers.
const IGNORED = /^(?:_$|utm_)/;

const namesIn = (schema: unknown) => Object.keys((schema as z.ZodObject | undefined)?.shape ?? {});

function unknownParameter(written: string, known: string[], place: string): CatalogError {
  const fault = `${clipped(written, 64)}: is not a parameter here`;
  if (known.length === 0) return new CatalogError('invalid_request', `${fault}. This route takes none.`);
  const { nearest } = nearestKey(written, known);
  return new CatalogError(
    'invalid_request',
    `${fault}. The nearest is "${nearest}". ${place} takes ${known.join(', ')}.`,
    {
      suggestions: [nearest],
    },
  );
}

function checkQuery({ query }: FastifyRequest, inUrl: string[], inBody: string[]): void {
  for (const [name, value] of Object.entries(query as object)) {
    if (inUrl.includes(name)) {
      if (value === '')
        throw new CatalogError('invalid_request', `${name}: is empty. Give it a value, or leave it out.`);
    } else if (inBody.includes(name)) {
      throw new CatalogError('invalid_request', `${name}: belongs in the JSON body, not in the URL.`, {
        suggestions: [name],
      });
    } else if (!IGNORED.test(name)) {
      throw inBody.length > 0 ? unknownParameter(name, inBody, 'The body') : unknownParameter(name, inUrl, 'The URL');
    }
  }
}

function checkBody({ body }: FastifyRequest, inBody: string[]): void {
  // The schema refuses what is no object.
  if (typeof body !== 'object' || body === null || Array.isArray(body)) return;
  const fields = body as Record<string, unknown>;
  for (const name of Object.keys(fields)) {
    // Many languages write a value that is left out as null.
    if (fields[name] === null) fields[name] = undefined;
    else if (!inBody.includes(name) && !IGNORED.test(name)) throw unknownParameter(name, inBody, 'The body');
  }
}

/**
 * Has a route of the API refuse a parameter that is unknown, misplaced or empty. Ignoring one would give the caller
 * other skills than it asked for, or an unpinned answer, and look like success.
 */
export function checkParameters(route: RouteOptions): void {
  if (!STRICT_ROUTES.test(route.url)) return;
  const [inUrl, inBody] = [namesIn(route.schema?.querystring), namesIn(route.schema?.body)];
  route.preValidation = (request, _reply, done) => {
    checkQuery(request, inUrl, inBody);
    checkBody(request, inBody);
    done();
  };
}
