import { UserError } from '../../errors.ts';
import type { Flags } from '../flags.ts';

export async function workerCommand(
  _flags: Flags & { queue: string; remote?: string; jobs?: number; name?: string; sandbox: boolean },
): Promise<void> {
  throw new UserError('pawl worker is not built yet.');
}
