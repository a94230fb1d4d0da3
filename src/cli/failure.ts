import { EXIT_STATUS, explain } from '../run/outcome.ts';
import { plain } from '../text.ts';

export function reportFailure(error: unknown): void {
  const interrupted = error instanceof Error && error.name === 'AbortError';
  if (!interrupted) console.error(plain(explain(error)));
  process.exitCode = EXIT_STATUS[interrupted ? 'interrupted' : 'needs-you'];
}
