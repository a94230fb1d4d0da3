import { commandOn } from '../../api/commands.ts';
import { readSnapshot, statusIn, type Snapshot } from '../../api/snapshot.ts';
import { readEvents, readTranscript } from '../../journal/read.ts';
import { CHORES, nameOf } from '../../model/chores.ts';
import { noSuchFeature } from '../../project/project.ts';
import type { TranscriptEntry } from '../../protocol/job.ts';
import { oneLine } from '../../system/text.ts';
import { applyToCheckRuns, type CheckRun } from '../../views/status/check-runs.ts';
import { applyToHistory, newHistory, type History, type SessionRecord } from '../../views/status/history.ts';
import { inFull } from '../../views/terminal/advice.ts';
import { wrap } from '../../views/terminal/layout.ts';
import { currentPage, print } from '../../views/terminal/page.ts';
import { sessionList } from '../../views/terminal/session-list.ts';
import { sessionLog, verdictRows } from '../../views/terminal/task-log.ts';
import type { Flags } from '../flags.ts';

export async function logCommand(id: string | undefined, flags: Flags): Promise<void> {
  const { json, ...options } = flags;
  const snapshot = await readSnapshot(options);
  const history = newHistory();
  const runs = new Map<string, CheckRun>();
  if (snapshot.repository)
    readEvents(snapshot.repository.pawlFolder, (event) => {
      applyToHistory(history, event);
      applyToCheckRuns(runs, event);
    });
  if (id !== undefined) return logTask(id, snapshot, history, flags);

  const [sessions, checkRuns] = [[...history.sessions.values()], [...runs.values()]];
  const present = { now: Date.now(), live: snapshot.live };
  print(
    json
      ? [JSON.stringify({ sessions, checkRuns })]
      : sessionList(sessions, checkRuns, present, currentPage(options.projectDir)),
  );
}

function logTask(id: string, snapshot: Snapshot, history: History, { json, projectDir }: Flags): void {
  const sessions = [...history.tasks].flatMap(([task, past]) =>
    task === id || nameOf(task) === id ? past.sessions : [],
  );
  if (sessions.length === 0) requireKnown(id, snapshot);
  const task = history.tasks.get(id);
  const feature = statusIn(snapshot).features.find((one) => one.id === id);
  const transcriptOf = ({ step }: SessionRecord): TranscriptEntry[] => {
    const entries: TranscriptEntry[] = [];
    readTranscript(snapshot.repository!.pawlFolder, step, (entry) => entries.push(entry));
    return entries;
  };

  if (json) {
    const transcribed = sessions.map((session) => ({ ...session, transcript: transcriptOf(session) }));
    return print([JSON.stringify({ id, ...task, criteria: feature?.criteria, sessions: transcribed })]);
  }
  const page = currentPage(projectDir);
  const present = { now: Date.now(), live: snapshot.live };
  if (sessions.length === 0) print(wrap(`${oneLine(id)} has had no session.`, page.width));
  for (const session of sessions) print(sessionLog(session, transcriptOf(session), present, page));
  if (task || feature?.state === 'passing') print(verdictRows(task, feature, present.now, page.width));
  if (page.abridged && sessions.length > 0) print(['', inFull(commandOn('log', id), page)]);
}

function requireKnown(id: string, { project }: Snapshot): void {
  const chores = Object.keys(CHORES).map((chore) => nameOf(`pawl:${chore}`));
  if (!project.plan?.byId.has(id) && !chores.includes(id)) throw noSuchFeature(project, id, chores);
}
