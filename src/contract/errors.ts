import type { Diagnostic } from './api.js';
import type { ErrorCode } from './error-codes.js';

interface ErrorDetails {
  suggestions?: string[];
  diagnostics?: Diagnostic[];
  cause?: unknown;
}

/** Every failure of the catalog and of the client. The message is safe to show to a caller; the cause is not. */
export class CatalogError extends Error {
  override readonly name = 'CatalogError';
  readonly code: ErrorCode;
  readonly suggestions?: string[];
  readonly diagnostics?: Diagnostic[];

  constructor(code: ErrorCode, message: string, { suggestions, diagnostics, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.suggestions = suggestions;
    this.diagnostics = diagnostics;
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is CatalogError {
  return error instanceof CatalogError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Bad usage or config, which exits with 2. */
export class UsageError extends Error {}
