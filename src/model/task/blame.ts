/** What a run of the gate means, and who is to blame if it is red. */
import { blobOf, isSessionsCheck, type Project } from '../../project/project.ts';
import type { Check, CheckedResult, CheckResult } from '../../protocol/job.ts';
import { projectCheck } from '../../protocol/layout.ts';
import { gistOf, listed, oneLine } from '../../system/text.ts';
import { PLAN, REPAIR } from '../chores.ts';
import type { EventBody, Setback } from '../events.ts';
import type { State } from '../state.ts';
import { describeFailures, failuresIn } from '../suite.ts';
import type { ResolvedTask } from './resolve.ts';

/** After this many, a candidate that keeps meeting the same red gate is blamed after all. */
const MOST_BLAMELESS = 4;

type Blame = Extract<EventBody, { type: 'turned-back' | 'asked' | 'disputed' }>;

/** Either the app did not start, or these checks failed. */
type Red = { app: string } | { failures: CheckResult[] };

type GateDecision =
  | { kind: 'land' }
  | { kind: 'record'; events: EventBody[] }
  /** The blame counts only once the branch has passed these checks without the candidate. */
  | { kind: 'control'; checks: Check[]; blamed: Blame };

/** `members` were tested together on top of `base`. */
export function afterGate(
  step: string,
  state: State,
  base: Project,
  members: ResolvedTask[],
  result: CheckedResult,
): GateDecision {
  const red: Red =
    result.kind === 'ran'
      ? { failures: failuresIn(result.results) }
      : { app: [result.detail, ...(result.lacks ?? [])].join('\n') };
  if ('failures' in red && red.failures.length === 0) {
    // The person may have skipped a feature while it was being tested.
    const isUnwanted = members.some(({ id }) => state.tasks.get(id)?.skipped ?? !state.tasks.has(id));
    return isUnwanted ? { kind: 'record', events: [] } : { kind: 'land' };
  }
  if (members.length > 1)
    return { kind: 'record', events: [{ type: 'split', step, groups: splitBatch(members, red) }] };
  const blamed = blame(step, members[0]!, base, red);
  const checks = controlFor(blamed, members[0]!, base);
  return checks ? { kind: 'control', checks, blamed } : { kind: 'record', events: [blamed] };
}

/** Nobody in a red batch is charged. Those whose own check failed are tried alone, or else it is cut in half. */
function splitBatch(members: ResolvedTask[], red: Red): string[][] {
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
function blame(step: string, candidate: ResolvedTask, base: Project, red: Red): Blame {
  const { id, task, check, draft, repairs } = candidate;
  const turnBack = (setback: Setback): Blame => ({ type: 'turned-back', step, task: id, setback });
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

/** The checks to run on the branch before `blamed` counts: none if the app did not start. Nothing if it counts as it is. */
function controlFor(blamed: Blame, { id, task }: ResolvedTask, base: Project): Check[] | undefined {
  if (blamed.type !== 'turned-back' || task.blamelessFailures >= MOST_BLAMELESS || id === PLAN || id === REPAIR)
    return undefined;
  const { reason, checks: [file] = [] } = blamed.setback;
  if (reason === 'app') return [];
  const isComparable = (reason === 'regression' || reason === 'project-check') && file && base.checkFiles.has(file);
  return isComparable ? [{ file, retries: 1, first: true, twice: reason === 'regression' }] : undefined;
}

/** A candidate is not blamed for what fails without it too. */
export function afterControl(step: string, blamed: Blame, base: Project, control: CheckedResult): EventBody[] {
  const [check = ''] = (blamed.type === 'turned-back' && blamed.setback.checks) || [];
  const outcome = control.kind === 'ran' ? control.results[0] : undefined;
  const flaky = outcome?.quirk === 'flaky' || outcome?.status === 'invalid';
  if (control.kind === 'ran' && !flaky && outcome?.status !== 'failed') return [blamed];
  const excuse: EventBody = { type: 'excused', step, task: blamed.task, check, steady: !flaky };
  return flaky ? [{ type: 'check-flaky', check, blob: blobOf(base, check) }, excuse] : [excuse];
}

export function firstError({ output }: CheckResult): string {
  return oneLine(/^\w*Error: (.+)/m.exec(output)?.[1] ?? output, 120);
}
