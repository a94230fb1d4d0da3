import type { ChecksResult, Job, SessionResult, Unable } from '../../protocol/job.ts';

export type Result = SessionResult | ChecksResult;

export const INTERRUPTED = { kind: 'interrupted' } as const;

/** Any job can end in these ways, but a session's result has another form. */
export function endedBy(kind: Job['kind'], ending: Unable | typeof INTERRUPTED): Result {
  return kind === 'session' ? { ending } : ending;
}
