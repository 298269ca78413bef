import { CatalogError } from '../../contract/errors.js';
import { ChangedError, UnreadableError } from '../../skill/tree.js';

const GONE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'ENXIO', 'ESPIPE', 'ESTALE']);
const BARRED = new Set(['EACCES', 'EPERM', 'ENAMETOOLONG']);

/** Sorts a system error by what can be done about it. Its message, which holds a path, stays in the cause. */
export function fromDiskError(error: unknown): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (syscall === undefined || code === undefined) return error;
  if (GONE.has(code)) return new ChangedError('The folder is gone or has changed.', { cause: error });
  if (BARRED.has(code)) return new UnreadableError(`The folder cannot be read (${code}).`, { cause: error });
  return new CatalogError('unavailable', `Reading from disk failed (${code}). Try again.`, { cause: error });
}

export function onDisk<Result>(act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw fromDiskError(error);
  }
}
