import { blobOf, isMarkedWithCheck, isPassing, recordOf, type Project } from '../project/project.ts';
import type { Check, CheckResult } from '../protocol/job.ts';
import { projectCheck } from '../protocol/layout.ts';
import { excerpt } from '../system/text.ts';
import { SETUP } from './chores.ts';
import type { EventBody } from './events.ts';
import { quirksOf, type State } from './state.ts';
import type { Setback } from './task/parts.ts';
import { criteriaFor } from './task/proof.ts';
import type { ResolvedTask } from './task/resolve.ts';

/** Runs alone before a failure counts. A check that has passed before gets more benefit of the doubt than a new one. */
const RETRIES = { project: 1, new: 2, established: 3, flaky: 6 };
const FAILURES_SHOWN = 3;

/** Every check that a tree must pass, in the order most likely to fail soon. `members` are the candidates in it. */
export function suiteOf(project: Project, state: State, members: ResolvedTask[] = []): Check[] {
  const own = members.filter(({ check }) => check);
  // A set-up comes before the audit, and is not to blame for a claim that turns out false.
  const isOwed = members.some(({ id }) => id === SETUP) ? isPassing : isMarkedWithCheck;
  const marked = (project.plan?.features ?? []).filter((feature) => isOwed(project, feature));
  const established = new Map(marked.map(({ id }) => [project.checks.get(id)!, id] as const).reverse());
  for (const { check } of own) established.delete(check!);
  const repaired = members.flatMap((member) => member.repairs?.checks ?? []);
  const nearby = members.flatMap(({ feature }) => feature?.dependsOn ?? []).map((id) => project.checks.get(id) ?? '');
  const likely = [...repaired, ...state.suspects, ...nearby].filter((file) => established.has(file));

  const shared = projectCheck(project.checksFolder);
  const { alone } = quirksOf(state, shared, blobOf(project, shared));
  return [
    // One that has had no trial is seen to pass on a fresh app first.
    ...own.map(({ id, draft, trial }) => ({
      ...checkOf(project, state, id),
      retries: RETRIES.new,
      first: !(draft && trial),
      last: true,
    })),
    ...Array.from(new Set([...likely, ...established.keys()]), (file) => ({
      ...checkOf(project, state, established.get(file)!),
      likely: likely.includes(file) || undefined,
    })),
    ...(project.checkFiles.has(shared) ? [{ file: shared, retries: RETRIES.project, alone: alone || undefined }] : []),
  ];
}

/** A check as a trial runs it with the work. `tip` has that, and `base` does not. */
export function trialOf(base: Project, tip: Project, state: State, candidate: ResolvedTask, id: string): Check {
  const check = checkOf(tip, state, id);
  const alone = check.alone ?? recordOf(base, id)?.alone;
  return {
    ...check,
    retries: RETRIES.new,
    first: true,
    twice: true,
    alone,
    criteria: criteriaFor(base, id, candidate),
  };
}

export function checkOf(project: Project, state: State, id: string): Check {
  const file = project.checks.get(id)!;
  const { alone, flaky } = quirksOf(state, file, blobOf(project, file));
  const retries = flaky ? RETRIES.flaky : RETRIES.established;
  return { file, retries, alone: alone || recordOf(project, id)?.alone, criteria: criteriaFor(project, id) };
}

/** What a run taught about the checks themselves, where no work is in question. */
export function quirksIn(results: CheckResult[], project: Project): EventBody[] {
  return results.flatMap(({ file, quirk }) =>
    quirk
      ? [{ type: quirk === 'flaky' ? 'check-flaky' : 'check-collides', check: file, blob: blobOf(project, file) }]
      : [],
  );
}

export function describeFailures(failures: CheckResult[]): Required<Pick<Setback, 'detail' | 'checks' | 'evidence'>> {
  const shown = failures.slice(0, FAILURES_SHOWN);
  return {
    detail: shown.map(({ file, output }) => `${file}\n${excerpt(output, 4000)}`).join('\n\n'),
    checks: failures.map(({ file }) => file),
    evidence: shown.flatMap(({ evidence }) => evidence),
  };
}
