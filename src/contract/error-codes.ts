export const ERROR_CODES = [
  'invalid_request',
  'invalid_path',
  'unauthorized',
  'forbidden',
  'insufficient_scope',
  'skill_not_found',
  'resource_not_found',
  'revision_not_found',
  'source_not_found',
  'collection_not_found',
  'not_found',
  'method_not_allowed',
  'skill_denied',
  'precondition_failed',
  'too_large',
  'range_not_satisfiable',
  'skill_invalid',
  'rate_limited',
  'internal',
  'unavailable',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];
