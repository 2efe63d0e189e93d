import type { OffsetSpan } from '../span';

/**
 * Thrown when no safe edit exists. `message` is shown to the user, and `location` is the code that prevents
 * the edit.
 */
export class EditRejectedError extends Error {
  constructor(
    reason: string,
    readonly location?: OffsetSpan,
  ) {
    super(reason);
  }
}

/** Returns the result of `action`, or the `EditRejectedError` that it throws. */
export function catchRejection<T>(action: () => T): T | EditRejectedError {
  try {
    return action();
  } catch (error) {
    if (error instanceof EditRejectedError) return error;
    throw error;
  }
}
