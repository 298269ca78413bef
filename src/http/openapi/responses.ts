import { z } from 'zod';
import { problemSchema } from '../../contract/api.js';
import type { ErrorCode } from '../../contract/error-codes.js';
import { PROBLEM_TYPE, STATUS_BY_CODE } from '../problems.js';

export interface DescribedResponse {
  description: string;
  content?: Record<string, { schema: z.ZodType }>;
  /** Descriptions by header name. */
  headers?: Record<string, string>;
}

export const BYTES = z.string().meta({ format: 'binary' });
export const NOT_MODIFIED: DescribedResponse = { description: 'The `If-None-Match` tag is still current.' };

const ON_ANY_ROUTE: ErrorCode[] = ['invalid_request', 'forbidden', 'internal'];
const ON_GUARDED_ROUTES: ErrorCode[] = ['unauthorized', 'insufficient_scope', 'rate_limited', 'unavailable'];

export function described(
  description: string,
  schemas: Record<string, z.ZodType>,
  headers?: DescribedResponse['headers'],
): DescribedResponse {
  return {
    description,
    content: Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [type, { schema }])),
    headers,
  };
}

export const jsonResponse = (description: string, schema: z.ZodType): DescribedResponse =>
  described(description, { 'application/json': schema });

/** The error responses of an open route that can fail with these codes of its own. */
export function openProblems(...own: ErrorCode[]): Record<number, DescribedResponse> {
  const codesByStatus = new Map<number, ErrorCode[]>([[431, ['too_large']]]);
  for (const code of new Set([...ON_ANY_ROUTE, ...own])) {
    codesByStatus.set(STATUS_BY_CODE[code], [...(codesByStatus.get(STATUS_BY_CODE[code]) ?? []), code]);
  }
  return Object.fromEntries(
    [...codesByStatus].map(([status, codes]) => [
      status,
      described(codes.map((code) => `\`${code}\``).join(', '), { [PROBLEM_TYPE]: problemSchema }),
    ]),
  );
}

/** The same for a guarded route. */
export function problems(...own: ErrorCode[]): Record<number, DescribedResponse> {
  return openProblems(...ON_GUARDED_ROUTES, ...own);
}
