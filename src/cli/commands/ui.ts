import { UserError } from '../../errors.ts';
import type { Flags } from '../flags.ts';

export async function uiCommand(_flags: Flags & { port?: number }): Promise<void> {
  throw new UserError('pawl ui is not built yet.');
}
