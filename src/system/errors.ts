/** Something that the person must fix first. The CLI prints the message as it is and exits with status 2. */
export class UserError extends Error {
  override readonly name = 'UserError';

  /** `cause` says what happened, and `fix` what to type or change. */
  constructor(cause: string, fix?: string) {
    super(fix ? `${cause}\n${fix}` : cause);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
