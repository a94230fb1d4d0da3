/**
 * What a run and its workers agree on. BullMQ hands out jobs, and hands them on when a worker dies. Beside it, each run
 * has two keys in Redis: its *orders*, which say what it still wants, and an *inbox* for what workers have to say.
 *
 * A *delivery* is a job on the queue, and an *execution* is one worker's go at it. The last execution to begin counts.
 */
import * as z from 'zod';
import { version } from '../../package.ts';
import type { Job, JobEvent } from '../../protocol/job.ts';
import { isRemoteAddress } from '../../repo/remote.ts';

export const PREFIX = 'pawl';

/** How often a run renews its orders, and a worker its entry in the registry. */
export const PULSE_MS = 1000;
/** Orders lapse this long after their run has died. */
export const ORDERS_MS = 3000;
/** BullMQ's lock on a job lapses this long after its worker has died. */
export const LOCK_MS = 15_000;
/** For a worker to stop a session and hand over its tree. */
export const STOP_GRACE_MS = 8000;

/** Becomes part of keys, refs and file names. */
export const idSchema = z.string().regex(/^\w[\w-]{0,99}$/);

/** Enough of a delivery to answer it, even if the rest is wrong. */
export const senderSchema = z.object({ run: idSchema, delivery: idSchema });

export const remoteSchema = z.string().refine(isRemoteAddress, 'expected a path or a git URL, with no password');

export interface Envelope extends z.infer<typeof senderSchema> {
  remote: string;
  job: Job;
}

/** The deliveries that a run wants, each with those of its executions that no longer count. */
export const ordersSchema = z.record(z.string(), z.array(z.string()));
export type Orders = z.infer<typeof ordersSchema>;

/** An execution's lines of JSON, cut into numbered pieces so that no value in Redis is large and no loss goes unseen. */
export const pieceSchema = z.object({ delivery: idSchema, execution: idSchema, index: z.int(), text: z.string() });
export type Piece = z.infer<typeof pieceSchema>;

/** The last line is an answer. `saved` says that a session's tree is on the remote. */
export type Line = { event: JobEvent } | Answer;

export interface Answer {
  result: unknown;
  saved: boolean;
}

/** Sessions and checks wait apart, so that neither starves the other. No worker sees another version's jobs. */
export function queueName(kind: Job['kind']): string {
  return `${kind}-${version()}`;
}

export function ordersKey(run: string): string {
  return `${PREFIX}:run:${run}:orders`;
}

export function inboxKey(run: string): string {
  return `${PREFIX}:run:${run}:inbox`;
}

/** A run, and its workers, write nothing on the remote outside this folder. */
export function refsOf(run: string): string {
  return `refs/pawl/runs/${run}`;
}

export function commitRef(run: string, commit: string): string {
  return `${refsOf(run)}/commits/${commit}`;
}

/** Each execution has its own, so a late one cannot overwrite the tree that counts. */
export function treeRef(run: string, delivery: string, execution: string): string {
  return `${refsOf(run)}/trees/${delivery}/${execution}`;
}

/** What a worker must have before it can start. */
export function commitsOf(job: Job): string[] {
  const others =
    job.kind === 'checks' ? [job.branch] : [job.mentioned, ...job.subjects.map(({ without }) => without?.commit)];
  return [...new Set([job.commit, ...others])].filter((commit) => commit !== undefined);
}
