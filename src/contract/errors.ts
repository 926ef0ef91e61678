/** The user's input or set-up is wrong. Nothing has started; the command exits with 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export class NotFoundError extends UsageError {
  override name = 'NotFoundError';
}

/** An action cannot be done as asked. The message goes back to the model, so it says what to do instead. */
export class ActionError extends Error {
  override name = 'ActionError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
