import { NOT_SPLIT, REVISIONS } from '../../api/proof-words.ts';
import type { FeatureStatus } from '../../api/status.ts';
import { nameOf } from '../../model/chores.ts';
import type { TranscriptEntry } from '../../protocol/job.ts';
import { leftOutPhrases } from '../../protocol/left-out.ts';
import { listed, oneLine, plain } from '../../system/text.ts';
import { costOf, type SessionRecord, type TaskHistory } from '../status/history.ts';
import { NO_TRANSCRIPT } from '../status/transcript.ts';
import { criteriaLines } from './criteria.ts';
import { hang, indent, wrap } from './layout.ts';
import type { Page } from './page.ts';
import { lengthOf, outcomeOf, type Present } from './session-list.ts';
import { bad, bold, dim, facts, good, row, shortCommit, warning } from './style.ts';
import { moment } from './time.ts';
import { transcriptLines } from './transcript.ts';

/** One session in full: who held it, what was said, what came of it, and where its tree is. */
export function sessionLog(
  session: SessionRecord,
  transcript: TranscriptEntry[],
  present: Present,
  page: Page,
): string[] {
  const { role, attempt, agent, machine, startedAt, ref, dropped, outcome } = session;
  const heading = facts(
    bold(`${role}, attempt ${attempt}`),
    oneLine(agent) + (machine ? ` on ${oneLine(machine)}` : ''),
    moment(startedAt, present.now),
    lengthOf(session, present),
    `cost ${costOf([session])}`,
  );
  const detail = outcome?.kind === 'turned-back' ? plain(outcome.setback.detail).trim() : '';
  const unexplained = dropped.length > 0 ? [`its changes to ${listed(dropped, 20)}`] : [];
  const lines = session.leftOut ? leftOutPhrases(session.leftOut) : unexplained;
  const ending = [
    ...lines.flatMap((line) => wrap(warning(`! dropped ${oneLine(line, Infinity)}`), page.width - 2)),
    ...wrap(outcomeOf(session, present), page.width - 2),
    ...(detail ? indent(wrap(detail, page.width - 4), 2) : []),
  ];
  return [
    ...hang(dim('┌ '), heading, page.width),
    ...transcriptLines(transcript, page),
    ...(session.agentStarted && transcript.length === 0 ? [dim(`│   ${NO_TRANSCRIPT}`)] : []),
    ...hang(dim('└ '), () => ending, page.width),
    ...(session.agentStarted && outcome ? [dim(`  tree: ${oneLine(ref, Infinity)}`)] : []),
    '',
  ];
}

/** What was proven of a task in the end. `feature` is what the branch says, which a clone knows too. */
export function verdictRows(
  task: TaskHistory | undefined,
  feature: FeatureStatus | undefined,
  now: number,
  width: number,
): string[] {
  const { reopenings = [], sessions = [] } = task ?? {};
  const {
    proof,
    commit,
    title,
    criteria,
    revisions = [],
    judged = [],
  }: Partial<FeatureStatus> = feature ?? task?.landing ?? {};
  const seen =
    proof?.against === 'before'
      ? `its check failed at ${shortCommit(proof.commit)}, without the work`
      : warning('weak: its check failed only against a blank app');
  const lines = (room: number): string[] =>
    criteria ? criteriaLines(feature!, room, { withCases: true }) : [dim(NOT_SPLIT)];
  return [
    ...reopenings.flatMap(({ at, setback }) =>
      row('Reopened', `${moment(at, now)} ${bad(oneLine(setback.summary, 300))}`, width),
    ),
    ...(proof ? row('Proof', seen, width) : []),
    ...(feature?.state === 'passing' ? row('Criteria', lines, width) : []),
    ...revisions.flatMap(({ kind, task: by, text }) =>
      row('Revised', oneLine(`${REVISIONS[kind]}, for ${nameOf(by)}. ${text ?? ''}`, 600), width),
    ),
    ...(commit ? row('Landed', `${good(shortCommit(commit))} ${oneLine(title!)}`, width) : []),
    ...judged.flatMap((verdict) => row('Judged', oneLine(verdict, 1000), width)),
    ...(task ? row('Spent', costOf(sessions), width) : []),
  ];
}
