import { UserError } from '../../errors.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Runner } from '../runner.ts';

export interface QueueOptions {
  repository: Repository;
  queue: string;
  remote: string;
  env: NodeJS.ProcessEnv;
}

export async function openQueueRunner(_options: QueueOptions): Promise<Runner> {
  throw new UserError('--queue is not built yet.');
}
