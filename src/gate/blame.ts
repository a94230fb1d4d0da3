/** What a red gate means. Pure. */
import type { Check, CheckResult, ChecksResult } from '../jobs/job.ts';
import { PLAN, REPAIR } from '../journal/chores.ts';
import type { EventBody, Setback } from '../journal/events.ts';
import { projectCheck } from '../project/layout.ts';
import { blobOf, isSessionsCheck, type Project } from '../project/project.ts';
import type { Standing } from '../run/needs.ts';
import { gistOf, listed, oneLine } from '../text.ts';
import { describeFailures } from './suite.ts';

/** After this many, a candidate that keeps meeting the same red gate is blamed after all. */
const MOST_EXCUSES = 4;

type Verdict = Extract<EventBody, { type: 'turned-back' | 'asked' | 'disputed' }>;

/** Either the app did not start, or these checks failed. */
export type Red = { app: string } | { failures: CheckResult[] };

/** Nobody in a red batch is charged. Those whose own check failed are tried alone, or else it is cut in half. */
export function splitBatch(members: Standing[], red: Red): string[][] {
  const failed = new Set('failures' in red ? red.failures.map(({ file }) => file) : []);
  const ids = members.map(({ id }) => id);
  const suspects = members.filter(({ check }) => check && failed.has(check)).map(({ id }) => id);
  const groups =
    suspects.length > 0
      ? [ids.filter((id) => !suspects.includes(id)), ...suspects.map((id) => [id])]
      : [ids.slice(0, ids.length >> 1), ids.slice(ids.length >> 1)];
  return groups.filter((group) => group.length > 0);
}

/** For a candidate that was alone on top of `base`. */
export function blame(step: string, candidate: Standing, base: Project, red: Red): Verdict {
  const { id, task, check, draft, repairs } = candidate;
  const turnBack = (setback: Setback): Verdict => ({ type: 'turned-back', step, task: id, setback });
  if ('app' in red)
    return turnBack({ reason: 'app', summary: `The app did not start: ${gistOf(red.app)}`, detail: red.app });

  const written = new Set([draft?.check, ...(repairs?.checks ?? [])]);
  const unusable = red.failures.find(({ file, status }) => status === 'invalid' && written.has(file));
  if (unusable) {
    return turnBack({
      reason: 'no-usable-check',
      summary: `${unusable.file}: ${oneLine(unusable.output)}`,
      ...describeFailures([unusable]),
    });
  }

  const shared = red.failures.find(({ file }) => file === projectCheck(base.checksFolder));
  if (shared)
    return turnBack({ reason: 'project-check', summary: `${shared.file} fails.`, ...describeFailures([shared]) });

  const failure = describeFailures(red.failures);
  const { checks, detail } = failure;
  if (task.work?.dispute) {
    const persons = checks.filter((file) => file !== draft?.check && !isSessionsCheck(base, file));
    if (persons.length > 0) {
      const text = `This work fails ${listed(persons)}, which you wrote, so no session may change it. The coder says: ${task.work.dispute}`;
      return { type: 'asked', step, task: id, text };
    }
    // Repairs that the branch has overtaken are no ruling on it.
    const ruled = repairs ? task.ruled : [];
    if (checks.some((file) => !ruled.includes(file))) return { type: 'disputed', step, task: id, checks, detail };
    return turnBack({
      reason: 'dispute-lost',
      summary: `After a tester's ruling, it still fails ${listed(checks)}.`,
      ...failure,
    });
  }

  if (check && checks.includes(check))
    return turnBack({ reason: 'check', summary: `Its check fails: ${firstError(red.failures[0]!)}`, ...failure });
  return turnBack({
    reason: 'regression',
    summary: `It breaks ${listed(checks)}: ${firstError(red.failures[0]!)}`,
    ...failure,
  });
}

/** The checks to run on the branch before `verdict` counts: none if the app did not start. Nothing if it counts as it is. */
export function controlFor(verdict: Verdict, { id, task }: Standing, base: Project): Check[] | undefined {
  if (verdict.type !== 'turned-back' || task.excuses >= MOST_EXCUSES || id === PLAN || id === REPAIR) return undefined;
  const { reason, checks: [file] = [] } = verdict.setback;
  if (reason === 'app') return [];
  const isComparable = (reason === 'regression' || reason === 'project-check') && file && base.checkFiles.has(file);
  return isComparable ? [{ file, retries: 1, first: true, twice: reason === 'regression' }] : undefined;
}

/** A candidate is not blamed for what fails without it too. */
export function afterControl(
  step: string,
  verdict: Verdict,
  base: Project,
  control: Extract<ChecksResult, { kind: 'ran' | 'app-failed' }>,
): EventBody[] {
  const [check = ''] = (verdict.type === 'turned-back' && verdict.setback.checks) || [];
  const outcome = control.kind === 'ran' ? control.results[0] : undefined;
  const flaky = outcome?.quirk === 'flaky' || outcome?.status === 'invalid';
  if (control.kind === 'ran' && !flaky && outcome?.status !== 'failed') return [verdict];
  const excuse: EventBody = { type: 'excused', step, task: verdict.task, check, steady: !flaky };
  return flaky ? [{ type: 'check-flaky', check, blob: blobOf(base, check) }, excuse] : [excuse];
}

export function firstError({ output }: CheckResult): string {
  return oneLine(/^\w*Error: (.+)/m.exec(output)?.[1] ?? output, 120);
}
