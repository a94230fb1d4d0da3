import { EXIT_STATUS, explain } from '../api/closing-message.ts';
import { withProject } from '../views/terminal/advice.ts';

export function reportFailure(error: unknown, projectDir?: string): void {
  const interrupted = error instanceof Error && error.name === 'AbortError';
  if (!interrupted) console.error(withProject(explain(error), projectDir));
  process.exitCode = EXIT_STATUS[interrupted ? 'interrupted' : 'needs-you'];
}
