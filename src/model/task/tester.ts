/** What comes of a tester's session: a new check, or a ruling on checks that exist. */
import { criteriaHash } from '../../plan/criteria.ts';
import type { Project } from '../../project/project.ts';
import { checkFilesOf, fixturesFile } from '../../protocol/layout.ts';
import type { Change } from '../../repo/repository.ts';
import { listed, oneLine } from '../../system/text.ts';
import type { CheckFile, EventBody, Setback } from '../events.ts';
import { pauseReason, question, type EndedSession } from './ending.ts';
import { noWork } from './task.ts';

/** The event for a tester that did not finish, or nothing if it did. */
export function afterUnfinishedTester(ended: EndedSession, worked: boolean): EventBody | undefined {
  const { ending, report } = ended.result;
  const reason = pauseReason(ending);
  if (reason) return { type: 'paused', step: ended.step, task: ended.session.task, reason, worked };
  if (ending.kind === 'crashed' || ending.kind === 'timed-out') return failure(ended, ending.detail);
  if (report?.kind === 'question') return question(ended, report.text);
  return report?.kind === 'unfinished' ? failure(ended, `The tester did not finish: ${report.text}`) : undefined;
}

export function afterNewCheck(ended: EndedSession, project: Project, added: Change[]): EventBody {
  const { step, resolved, result } = ended;
  const { id, feature, task, claimed } = resolved;
  const names = checkFilesOf(project.checksFolder, id);
  const [check, other] = added.filter(({ path }) => names.includes(path));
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
      files: added.map(({ path, after }) => ({ path, blob: after! })),
      criteria: criteriaHash(feature!),
    },
  };
}

/** `weakened` says how a repair asserts less than the check that it replaces. */
export function afterRuling(ended: EndedSession, project: Project, repaired: Change[], weakened?: string): EventBody {
  const { step, resolved, result } = ended;
  const { id, task, repairs: earlier } = resolved;
  const { checks, detail } = task.dispute!;
  const fixtures = fixturesFile(project.checksFolder);
  if (repaired.length === 0) {
    const summary = `A tester upheld ${listed(checks)}.`;
    const setback: Setback = {
      reason: 'dispute-lost',
      summary,
      detail: [result.report?.text, detail].filter(Boolean).join('\n\n'),
      checks,
    };
    return { type: 'turned-back', step, task: id, setback };
  }

  if (weakened) return failure(ended, weakened);

  const files = new Map<string, CheckFile>(earlier?.files.map((file) => [file.path, file]));
  for (const { path, before, after } of repaired) {
    files.set(path, { path, blob: after!, replaces: files.has(path) ? files.get(path)!.replaces : before?.id });
  }
  const affected = files.has(fixtures) ? checks : checks.filter((check) => files.has(check));
  const repairs = {
    files: [...files.values()],
    checks: [...new Set([...(earlier?.checks ?? []), ...affected])],
    proven: false,
  };
  return { type: 'checks-repaired', step, task: id, work: task.work ?? noWork(project), repairs };
}

function failure({ step, session }: EndedSession, detail: string): EventBody {
  return {
    type: 'turned-back',
    step,
    task: session.task,
    setback: { reason: 'no-usable-check', summary: oneLine(detail), detail },
  };
}
