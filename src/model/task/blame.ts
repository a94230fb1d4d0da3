/** What a run of the gate means, and who is to blame if it is red. */
import { blobOf, isSessionsCheck, type Project } from '../../project/project.ts';
import { criteriaIn } from '../../protocol/cases.ts';
import type { Check, CheckedResult, CheckResult } from '../../protocol/job.ts';
import { projectCheck } from '../../protocol/layout.ts';
import { failuresIn } from '../../protocol/results.ts';
import { gistOf, listed, oneLine } from '../../system/text.ts';
import { choreOf, PLAN, REPAIR, SETUP } from '../chores.ts';
import type { EventBody } from '../events.ts';
import type { State } from '../state.ts';
import { describeFailures, suiteOf } from '../suite.ts';
import type { Setback } from './parts.ts';
import type { ResolvedTask } from './resolve.ts';

/** After this many, a candidate that keeps meeting the same red gate is blamed after all. */
const MOST_BLAMELESS = 4;
/** Each costs a session. */
const MOST_SET_UPS = 2;

type Blame = Extract<EventBody, { type: 'turned-back' | 'asked' | 'disputed' }>;

/** Either the app did not start, or these checks failed. */
export type Red = { app: string } | { failures: CheckResult[] };

export type RedDecision =
  | { kind: 'record'; events: EventBody[] }
  /** The blame counts only once the branch has passed these checks without the candidate. */
  | { kind: 'control'; checks: Check[]; blamed: Blame };

/** Candidates that were tested together as `tip`, on top of `base`. */
export interface Tested {
  step: string;
  base: Project;
  tip: Project;
  members: ResolvedTask[];
}

/** Nothing if the tree is green. */
export function redIn(result: CheckedResult): Red | undefined {
  if (result.kind !== 'ran') return { app: [result.detail, ...(result.lacks ?? [])].join('\n') };
  const failures = failuresIn(result.results);
  return failures.length > 0 ? { failures } : undefined;
}

/** What keeps a green tree from landing, if anything does. */
export function afterGreen({ step, tip, members }: Tested, state: State): EventBody[] | undefined {
  // The person may have skipped a feature while it was being tested.
  if (members.some(({ id }) => state.tasks.get(id)?.skipped ?? !state.tasks.has(id))) return [];
  const read = members.filter((member) => member.read.length > 0);
  return read.length > 0
    ? read.map(({ id, read: checks }) => ({ type: 'second-look-due', step, task: id, checks, green: tip.commit }))
    : undefined;
}

/** `stale` are the members for which what was seen without the work does not hold on this tree. */
export function afterStaleProofs({ step, members }: Tested, stale: string[]): EventBody {
  if (members.length === 1) return { type: 'proof-outdated', step, task: stale[0]! };
  return {
    type: 'split',
    step,
    groups: isolating(
      members.map(({ id }) => id),
      stale,
    ),
  };
}

/** The others together, and then each suspect alone. */
function isolating(ids: string[], suspects: string[]): string[][] {
  return [ids.filter((id) => !suspects.includes(id)), ...suspects.map((id) => [id])].filter(
    (group) => group.length > 0,
  );
}

/** With `isCompared`, the branch is already known not to fail in this way. */
export function afterRed(tested: Tested, state: State, red: Red, isCompared = false): RedDecision {
  const { step, base, members } = tested;
  if (members.length > 1)
    return { kind: 'record', events: [{ type: 'split', step, groups: splitBatch(members, red) }] };
  const blamed = blame(tested, red);
  const checks = isCompared ? undefined : controlFor(blamed, members[0]!, base, state);
  return checks ? { kind: 'control', checks, blamed } : { kind: 'record', events: [blamed] };
}

/** Nobody in a red batch is charged. Those whose own check failed are tried alone, or else it is cut in half. */
function splitBatch(members: ResolvedTask[], red: Red): string[][] {
  const failed = new Set('failures' in red ? red.failures.map(({ file }) => file) : []);
  const ids = members.map(({ id }) => id);
  const suspects = members.filter(({ check }) => check && failed.has(check)).map(({ id }) => id);
  return suspects.length > 0
    ? isolating(ids, suspects)
    : [ids.slice(0, ids.length >> 1), ids.slice(ids.length >> 1)].filter((group) => group.length > 0);
}

/** For a candidate that was alone. */
function blame({ step, base, tip, members }: Tested, red: Red): Blame {
  const { id, task, check, draft, repairs } = members[0]!;
  const turnBack = (setback: Setback): Blame => ({ type: 'turned-back', step, task: id, setback });
  if ('app' in red)
    return turnBack({ reason: 'app', summary: `The app did not start: ${gistOf(red.app)}`, detail: red.app });

  const written = new Set([draft?.check, ...(repairs?.checks ?? [])]);
  const unusable = red.failures.find(({ file, status }) => status === 'invalid' && written.has(file));
  if (unusable) {
    return turnBack({
      reason: 'no-usable-check',
      summary: `${unusable.file}: ${oneLine(unusable.output.replace(/^Error: /, ''), 300)}`,
      ...describeFailures([unusable]),
    });
  }
  const incomplete = !task.trial && draft?.dropped?.length && red.failures.find(({ file }) => file === check);
  if (incomplete) {
    const summary = `${check} fails, and its tester's changes to ${listed(draft.dropped!)} could not be kept.`;
    const { detail, ...rest } = describeFailures([incomplete]);
    return turnBack({ reason: 'no-usable-check', summary, detail: `${summary}\n${detail}`, ...rest });
  }

  const shared = red.failures.find(({ file }) => file === projectCheck(base.checksFolder));
  // It may be running a tester's test, which only a ruling can change.
  const isDisputed = task.work?.dispute && red.failures.some((one) => one !== shared);
  if (shared && !isDisputed)
    return turnBack({ reason: 'project-check', summary: `${shared.file} fails.`, ...describeFailures([shared]) });

  const failure = { ...describeFailures(red.failures.filter((one) => one !== shared)), failedAt: tip.commit };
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
    if (repairs?.refused?.length)
      return { type: 'asked', step, task: id, text: refusedRuling(checks, repairs.refused) };
    return turnBack({
      reason: 'dispute-lost',
      summary: `After a tester's ruling, it still fails ${listed(checks)}.`,
      ...failure,
    });
  }

  const own = red.failures.find(({ file }) => file === check);
  if (own) return turnBack({ reason: 'check', summary: `Its check fails: ${firstError(own)}`, ...failure });
  return turnBack({
    reason: 'regression',
    summary: `It breaks ${listed(checks)}: ${firstError(red.failures[0]!)}`,
    ...failure,
  });
}

/** The checks to run on the branch before `blamed` counts: none if the app did not start. Nothing if it counts as it is. */
function controlFor(
  blamed: Blame,
  { id, task, checkFiles }: ResolvedTask,
  base: Project,
  state: State,
): Check[] | undefined {
  if (blamed.type !== 'turned-back' || task.blamelessFailures >= MOST_BLAMELESS || id === PLAN || id === REPAIR)
    return undefined;
  const { reason, checks: [file] = [] } = blamed.setback;
  if (reason === 'app') return [];
  if (reason !== 'regression' && reason !== 'project-check') return undefined;
  const check = suiteOf(base, state).find((one) => one.file === file && !checkFiles.some(({ path }) => path === file));
  return check && [{ ...check, retries: 1, first: true, twice: reason === 'regression' }];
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

export function mayBeComplaint({ id, task }: ResolvedTask, { reason }: Setback): boolean {
  return reason === 'project-check' && !choreOf(id) && task.blamelessFailures < MOST_SET_UPS;
}

/**
 * The project's own check passes on the work alone. If it names a tester's file, a tester gets one chance to suit it.
 * Otherwise it is the set-up that is wrong, and the candidate waits for that.
 */
export function afterComplaint(
  step: string,
  { id, task, checkFiles, draft, repairs }: ResolvedTask,
  { detail, checks = [] }: Setback,
): EventBody[] {
  const named = checkFiles.find(({ path }) => detail.includes(path.split('/').at(-1)!));
  if (named && !task.complaints) {
    const summary = `${checks[0]} objects to ${named.path}.`;
    const written = [task.revision ? repairs!.checks[0]! : (draft?.check ?? repairs!.checks[0]!)];
    const setback: Setback = {
      reason: 'no-usable-check',
      summary,
      detail: `${summary}\n${detail}`,
      checks: written,
      complaint: true,
    };
    return [{ type: 'turned-back', step, task: id, setback }];
  }
  const text = `${checks[0]} passes on the project's code, and fails once a check, the plan or a proof is added.\n\n${detail}`;
  return [
    { type: 'excused', step, task: id, check: checks[0]!, steady: false },
    { type: 'requested', task: SETUP, text },
  ];
}

export function refusedRuling(checks: string[], files: string[]): string {
  return `A tester found ${listed(checks)} out of date, and the repair is in ${listed(files)}, which you wrote or protected. Change that and commit, or say what the coder should do.`;
}

/** With the criterion that it is about, if a case names one. */
export function firstError({ output, cases }: CheckResult): string {
  const failed = cases.find(({ name, status }) => status === 'failed' && criteriaIn(name).length > 0);
  return oneLine(failed?.name ?? /^\w*Error: (.+)/m.exec(output)?.[1] ?? output, 120);
}
