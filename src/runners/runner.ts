import type { Readable } from 'node:stream';
import type { Job, JobEvent, ResultOf } from '../protocol/job.ts';

export interface Watcher {
  /** Interrupts the job. It still ends with a result, and a session's tree is still saved. */
  signal: AbortSignal;
  emit: (event: JobEvent) => void;
  /** The texts of the person's notes that came too late for a session's prompt. */
  notes?: Readable;
}

/** How a job reaches a worker. */
export interface Runner {
  /** When this resolves, the job's processes are gone, and a session's tree is under its `ref` in the repository. */
  run<J extends Job>(job: J, watcher: Watcher): Promise<ResultOf<J>>;
  /** Saves, each under its `ref`, the trees of sessions that were running when Pawl was last killed. */
  salvage(): Promise<void>;
  /** For a runner whose workers come and go: calls `report` now, and whenever that changes. */
  watchWorkers?(report: (workers: { machines: string[]; problem?: string }) => void): void;
  close(): Promise<void>;
}
