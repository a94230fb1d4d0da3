/** What comes of a tester's session, for each of its duties. */
import { criteriaHash } from '../../plan/criteria.ts';
import type { Project } from '../../project/project.ts';
import { checkFilesOf } from '../../protocol/layout.ts';
import type { Change } from '../../repo/repository.ts';
import { listed, oneLine } from '../../system/text.ts';
import type { EventBody } from '../events.ts';
import { refusedRuling } from './blame.ts';
import { pauseReason, question, type EndedSession } from './ending.ts';
import { dutyOf, testsOf } from './next.ts';
import type { CheckFile, Repairs, Setback } from './parts.ts';
import { noWork } from './task.ts';

/** What Pawl found in a tester's tree. */
export interface Written {
  kept: Change[];
  /** Tests and files among the checks that it changed, and may not. */
  dropped: string[];
  /** Those of them that the person wrote or protected. */
  persons: string[];
}

/** The event for a tester that did not finish, or nothing if it did. */
export function afterUnfinishedTester(ended: EndedSession, worked: boolean, kept: Change[]): EventBody | undefined {
  const { ending, report } = ended.result;
  const reason = pauseReason(ending);
  const begun = kept.length > 0 ? kept.map(asCheckFile) : undefined;
  if (reason) return { type: 'paused', step: ended.step, task: ended.session.task, reason, worked, begun };
  if (ending.kind === 'crashed' || ending.kind === 'timed-out') return failure(ended, ending.detail);
  if (report?.kind === 'question') return question(ended, report.text);
  return report?.kind === 'unfinished' ? failure(ended, `The tester did not finish: ${report.text}`) : undefined;
}

export function afterTester(ended: EndedSession, project: Project, written: Written): EventBody[] {
  switch (dutyOf(ended.resolved)) {
    case 'ruling':
      return [afterRuling(ended, project, written)];
    case 'second-look':
      return [afterSecondLook(ended, written)];
    case 'tests':
      return [verdictOnTests(ended)];
    default: {
      const event = afterNewCheck(ended, project, written);
      const isAsked = testsOf(ended.resolved) === 'failing' && event.type !== 'turned-back';
      return isAsked ? [event, verdictOnTests(ended)] : [event];
    }
  }
}

function afterNewCheck(ended: EndedSession, project: Project, { kept, dropped }: Written): EventBody {
  const { step, resolved, result } = ended;
  const { id, feature, task, claimed } = resolved;
  const names = checkFilesOf(project.checksFolder, id);
  const [check, other] = kept.filter(({ path }) => names.includes(path));
  if (!check && resolved.chore) return { type: 'unopposed', step, task: id };
  if (!check) return failure(ended, `The tester wrote neither ${names[0]} nor ${names[1]}.`);
  if (other) return failure(ended, `The tester wrote both ${check.path} and ${other.path}. A feature has one check.`);

  const work = (claimed ? undefined : task.work) ?? noWork(project);
  return {
    type: 'check-written',
    step,
    task: id,
    work: result.report?.kind === 'already-works' ? { ...work, alreadyWorks: true } : work,
    draft: {
      check: check.path,
      files: kept.map(asCheckFile),
      criteria: criteriaHash(feature!),
      split: !resolved.chore,
      dropped,
    },
  };
}

/** Silence refuses. */
function verdictOnTests({ step, resolved: { id, task }, result: { report } }: EndedSession): EventBody {
  const { files, digest } = task.work!.tests!;
  if (report?.kind === 'accept') return { type: 'tests-accepted', step, task: id, digest, text: report.text };
  const summary = `It changes ${listed(files)}, fails the project's tests as they were, and no tester accepted that.`;
  const detail = `Put those files back, and make the code pass them. With the branch's versions:\n${task.comparison!.failure}`;
  return { type: 'turned-back', step, task: id, setback: { reason: 'tests-changed', summary, detail } };
}

function afterRuling(ended: EndedSession, project: Project, { kept, persons }: Written): EventBody {
  const { step, resolved, result } = ended;
  const { id, task } = resolved;
  const { checks, detail } = task.dispute!;
  if (kept.length === 0 && persons.length > 0) return question(ended, refusedRuling(checks, persons));
  if (kept.length === 0) {
    const summary = `A tester upheld ${listed(checks)}.`;
    const setback: Setback = {
      reason: 'dispute-lost',
      summary,
      detail: [result.report?.text, detail].filter(Boolean).join('\n\n'),
      checks,
    };
    return { type: 'turned-back', step, task: id, setback };
  }

  const isOnlyChecks = kept.every(({ path }) => checks.includes(path));
  const meant = isOnlyChecks ? kept.map(({ path }) => path) : checks;
  const repairs = { ...withChanges(resolved.repairs, kept, meant), refused: persons };
  return { type: 'checks-repaired', step, task: id, work: task.work ?? noWork(project), repairs };
}

function afterSecondLook({ step, resolved: { id, read, repairs } }: EndedSession, { kept }: Written): EventBody {
  const added = kept.length > 0 ? withChanges(repairs, kept, read) : undefined;
  return { type: 'looked-again', step, task: id, checks: read, repairs: added };
}

function asCheckFile({ path, before, after }: Change): CheckFile {
  return { path, blob: after!, replaces: before?.id };
}

function withChanges(earlier: Repairs | undefined, changes: Change[], checks: string[]): Repairs {
  const files = new Map<string, CheckFile>(earlier?.files.map((file) => [file.path, file]));
  for (const { path, before, after } of changes) {
    files.set(path, { path, blob: after!, replaces: files.has(path) ? files.get(path)!.replaces : before?.id });
  }
  return { files: [...files.values()], checks: [...new Set([...(earlier?.checks ?? []), ...checks])] };
}

function failure({ step, session }: EndedSession, detail: string): EventBody {
  return {
    type: 'turned-back',
    step,
    task: session.task,
    setback: { reason: 'no-usable-check', summary: oneLine(detail), detail },
  };
}
