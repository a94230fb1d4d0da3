import type { CheckFile, EventBody, Setback } from '../journal/events.ts';
import { criteriaHash } from '../plan/criteria.ts';
import { checkFilesOf, fixturesFile } from '../project/layout.ts';
import type { Change } from '../repo/repository.ts';
import { countAssertions } from '../roles/assertions.ts';
import { testerMayAdd } from '../roles/permissions.ts';
import { listed, oneLine } from '../text.ts';
import { pauseReason, question, type Aftermath, type Conclusion } from './aftermath.ts';
import { noWork } from './candidate.ts';
import type { Context } from './context.ts';

/** What comes of a tester's session: a new check, or a ruling on checks that exist. */
export async function testerOutcome(context: Context, aftermath: Aftermath): Promise<Conclusion> {
  const { step, session, result, standing, taken } = aftermath;
  const { ending, report } = result;
  const changes = await context.repository.changes(session.commit, taken);

  const reason = pauseReason(ending);
  if (reason) return { event: { type: 'paused', step, task: session.task, reason, worked: changes.length > 0 } };
  if (ending.kind === 'crashed' || ending.kind === 'timed-out') return { event: miss(aftermath, ending.detail) };
  if (report?.kind === 'question') return { event: question(aftermath, report.text) };
  if (report?.kind === 'unfinished') return { event: miss(aftermath, `The tester did not finish: ${report.text}`) };

  // A link could point at a file that a coder may change.
  const files = changes.filter(({ after }) => after?.mode.startsWith('100'));
  const isRuling = standing.task.next === 'dispute';
  const { project } = context.head;
  const kept = files.filter(({ path, before }) =>
    isRuling
      ? standing.task.dispute!.checks.includes(path) || path === fixturesFile(project.checksFolder)
      : !before && testerMayAdd(project, standing.id, path),
  );
  const why = isRuling
    ? 'a ruling may change only the disputed checks and the fixture'
    : 'a tester may add only its check, and helpers named after it';
  return {
    event: isRuling ? await ruling(context, aftermath, kept) : newCheck(context, aftermath, kept),
    dropped: changes.filter((change) => !kept.includes(change)).map(({ path }) => ({ path, why })),
  };
}

function newCheck({ head: { project } }: Context, aftermath: Aftermath, added: Change[]): EventBody {
  const { step, standing, result } = aftermath;
  const { id, feature, task, claimed } = standing;
  const names = checkFilesOf(project.checksFolder, id);
  const [check, other] = added.filter(({ path }) => names.includes(path));
  if (!check) return miss(aftermath, `The tester wrote neither ${names[0]} nor ${names[1]}.`);
  if (other) return miss(aftermath, `The tester wrote both ${check.path} and ${other.path}. A feature has one check.`);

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

async function ruling(
  { repository, head: { project } }: Context,
  aftermath: Aftermath,
  repaired: Change[],
): Promise<EventBody> {
  const { step, standing, result } = aftermath;
  const { id, task, repairs: earlier } = standing;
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

  for (const { path, before, after } of repaired.filter((change) => change.before)) {
    const [was, is] = (await repository.read([before!.id, after!.id])).map((blob) =>
      countAssertions(path, String(blob)),
    );
    if (is! < was!) return miss(aftermath, `${path} had ${was} assertions, and the repair left ${is}.`);
  }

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

function miss({ step, session }: Aftermath, detail: string): EventBody {
  return {
    type: 'turned-back',
    step,
    task: session.task,
    setback: { reason: 'no-usable-check', summary: oneLine(detail), detail },
  };
}
