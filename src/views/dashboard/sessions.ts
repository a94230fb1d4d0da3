import { readTranscript } from '../../journal/read.ts';
import { titleOf } from '../../model/chores.ts';
import type { TranscriptEntry } from '../../protocol/job.ts';
import { showDiff, type Diff } from '../../repo/show.ts';
import type { SessionRecord } from '../status/history.ts';
import type { ViewState } from './follower.ts';

const LISTED = 200;

export type TitledSession = SessionRecord & { title: string; /** A run is there to end it. */ live: boolean };

export interface SessionList {
  /** The latest first. */
  sessions: TitledSession[];
  total: number;
}

export interface TranscriptPiece {
  entries: TranscriptEntry[];
  /** Where the next piece starts. */
  offset: number;
}

export function sessionList(view: ViewState): SessionList {
  const all = [...view.history.sessions.keys()];
  const latest = all.slice(-LISTED).reverse();
  return { sessions: latest.map((step) => sessionOf(view, step)!), total: all.length };
}

export function sessionOf(view: ViewState, step: string): TitledSession | undefined {
  const session = view.history.sessions.get(step);
  return (
    session && { ...session, live: view.live, title: titleOf(session.task, view.project.plan?.byId.get(session.task)) }
  );
}

/** A step names a file, so it has to be one that the journal knows. */
export function transcriptFrom(
  { repository, history }: ViewState,
  step: string,
  start: number,
): TranscriptPiece | undefined {
  if (!repository || !history.sessions.has(step)) return undefined;
  const entries: TranscriptEntry[] = [];
  const offset = readTranscript(repository.pawlFolder, step, (entry) => entries.push(entry), start);
  return { entries, offset };
}

/** The tree that a session left, against the one that it was given. Null if git does not have it. */
export async function sessionDiff({ repository, history }: ViewState, step: string): Promise<Diff | null | undefined> {
  const session = history.sessions.get(step);
  if (!repository || !session) return undefined;
  const left = await repository.resolve(session.ref);
  return left ? showDiff(repository, left) : null;
}
