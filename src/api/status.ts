import { choreOf, nameOf, titleOf } from '../model/chores.ts';
import type { Outcome, StepKind } from '../model/events.ts';
import { messagesOf, type Message } from '../model/messages.ts';
import { projectedCost, remainingOf } from '../model/projection.ts';
import { quirksOf, waitsOf, type State } from '../model/state.ts';
import { unmetDependencies } from '../model/task/next.ts';
import { currentTask } from '../model/task/resolve.ts';
import type { Feature } from '../plan/feature.ts';
import {
  blobOf,
  isFinished,
  isMarkedWithCheck,
  isPassing,
  isReworded,
  landingsOf,
  recordOf,
  type Project,
} from '../project/project.ts';
import type { Proof, ProofRecord } from '../project/proofs.ts';
import { commandOn } from './commands.ts';
import { byCriterion, type Criterion } from './criteria.ts';

/** `done` is a chore that has landed, which is not proven. */
export type FeatureState = 'todo' | 'working' | 'passing' | 'done' | 'claimed' | 'blocked' | 'skipped';

export interface FeatureStatus {
  id: string;
  title: string;
  state: FeatureState;
  /** Attempts charged so far. */
  attempts?: number;
  /** The dependencies that do not pass yet. */
  waitsFor?: string[];
  check?: string;
  /** The commit that it landed in, and how its check was seen to fail. A check of the person's own has no `proof`. */
  commit?: string;
  proof?: Proof;
  /** How each fared with and without the work. Missing if its check is not split by criterion: yours, or of 0.1.0. */
  criteria?: Criterion<ProofRecord['cases'][number]>[];
  /** Repairs of its check, second looks, and changes to the project's tests that a tester accepted. */
  revisions?: ProofRecord['revisions'];
  /** It was proven against other criteria than it has now. */
  reworded?: boolean;
  /** Criteria that no script can judge, with the tester's verdict. */
  judged?: string[];
  flaky?: boolean;
}

/** Something that only the person can move on. */
export interface Request {
  kind: 'question' | 'blocked';
  task: string;
  /** What to call it in a command. */
  id: string;
  title: string;
  /** For an addition, what the person asked for. */
  asked?: string;
  text: string;
  command: string;
}

export interface StepStatus {
  step: string;
  kind: StepKind;
  tasks: string[];
  startedAt: number;
  activity?: string;
  machine?: string;
  /** For an attached agent's session: its name, and whether it is taken. */
  attached?: { session: string; taken: boolean };
}

export interface Status {
  /** If it was named with `--branch`. */
  branch?: string;
  /** The one that `pawl pr` last opened or updated. It is `behind` if the branch has moved since. */
  pullRequest?: { url: string; behind: boolean };
  planFile: string;
  total: number;
  passing: number;
  claimed: number;
  features: FeatureStatus[];
  /** Your latest commit, if Pawl has not run the checks on it. What passes is then as it was before. */
  uncheckedCommit?: string;
  /** US dollars, over all runs. */
  spent: number;
  /** How many sessions' cost is not in `spent`, or not all of it. */
  unknownCosts: number;
  /** During a run, after three landings: what it will have cost when the plan is built, and its budget. */
  projected?: { usd: number; budget?: number };
  running: boolean;
  stopping?: boolean;
  /** The last run has no ending. This is when it was last heard of. */
  killedAt?: number;
  steps: StepStatus[];
  waiting: { until: number; reason: string }[];
  /** During a run with a queue. */
  workers?: { machines: string[]; problem?: string };
  needsYou: Request[];
  /** Your notes, and the additions that are not in the plan yet. */
  messages: Message[];
  /** Hosts that the sandbox refused in the latest run. `allowHosts` in pawl.json allows them. */
  deniedHosts: string[];
  lastRun?: { outcome: Outcome; message: string; at: number };
}

/** Where everything stands. `live` says whether a run holds the journal, since a killed one leaves its steps open. */
export function statusOf(
  project: Project,
  state: State,
  { live, trustClaims }: { live: boolean; trustClaims: boolean },
): Status {
  const steps = live ? [...state.steps] : [];
  const busy = new Set(steps.flatMap(([, step]) => step.tasks));
  const isFlaky = (check: string): boolean => quirksOf(state, check, blobOf(project, check)).flaky > 0;

  const isAudited = state.audited === project.commit;

  const stateOf = (feature: Feature): FeatureState => {
    const task = currentTask(project, state, feature.id);
    const isClaim = feature.passes && !isReworded(project, feature);
    // 0.1.0 kept no proof of what the person marked done, but its journal says when it saw that pass.
    if (isPassing(project, feature) || (isAudited && isClaim && isMarkedWithCheck(project, feature))) return 'passing';
    if (isFinished(project, feature)) return 'done';
    if (task?.skipped) return 'skipped';
    if (task?.blocked) return 'blocked';
    if (busy.has(feature.id) || (live && task && task.next !== 'build')) return 'working';
    return isClaim ? 'claimed' : 'todo';
  };
  const features = (project.plan?.features ?? []).map((feature): FeatureStatus => {
    const { id, title } = feature;
    const [resolved, check] = [stateOf(feature), project.checks.get(id)];
    if (resolved === 'passing')
      return {
        id,
        title,
        state: resolved,
        check,
        ...proofOf(project, state, feature),
        flaky: isFlaky(check!) || undefined,
      };
    if (resolved === 'done') return { id, title, state: resolved, commit: project.landings.get(id)?.at(-1)?.commit };
    const unmet = unmetDependencies(project, feature, trustClaims);
    const attempts = currentTask(project, state, id)?.attempts || undefined;
    const reworded = isReworded(project, feature) || undefined;
    return { id, title, state: resolved, check, attempts, reworded, waitsFor: unmet.length > 0 ? unmet : undefined };
  });

  const { started, ended, aliveAt, stopping, workers } = state.run;
  const usd = live ? projectedCost(state.run, remainingOf(features)) : undefined;
  return {
    branch: project.branch,
    planFile: project.planFile,
    total: features.length,
    passing: features.filter((feature) => feature.state === 'passing').length,
    claimed: features.filter((feature) => feature.state === 'claimed').length,
    features,
    uncheckedCommit:
      isUnchecked(project, state) && features.some((one) => one.state === 'passing') ? project.commit : undefined,
    spent: state.spent,
    unknownCosts: state.unknownCosts,
    projected: usd === undefined ? undefined : { usd, budget: started?.limits.budget },
    running: live,
    stopping: (live && stopping) || undefined,
    killedAt: !live && started && !ended ? aliveAt : undefined,
    steps: steps.map(([step, { kind, tasks, startedAt, activity, machine, offered, agentStarted }]) => ({
      step,
      kind,
      tasks,
      startedAt,
      activity,
      machine,
      attached: offered ? { session: offered, taken: Boolean(agentStarted) } : undefined,
    })),
    waiting: live ? waitsOf(state, Date.now()) : [],
    workers: live && workers ? { machines: workers.machines, problem: workers.problem } : undefined,
    needsYou: requestsOf(project, state),
    messages: messagesOf(state),
    deniedHosts: [...state.deniedHosts],
    lastRun: ended && { outcome: ended.outcome, message: ended.message, at: ended.at },
  };
}

function proofOf(project: Project, state: State, feature: Feature): Partial<FeatureStatus> {
  const { failed, split, cases = [], verdicts = [], revisions = [] } = recordOf(project, feature.id) ?? {};
  const judged = project.proofs.unsaved ? (state.judged.get(feature.id) ?? []) : verdicts.map(({ text }) => text);
  return {
    commit: landingsOf(project, feature.id).at(-1),
    proof: failed,
    criteria: split ? byCriterion(feature, cases, judged) : undefined,
    revisions: revisions.length > 0 ? revisions : undefined,
    judged: judged.length > 0 ? judged : undefined,
  };
}

/** An amended commit keeps its trailers, so those decide only where there is no journal to ask. */
function isUnchecked({ commit, isPawls }: Project, { audited, steps }: State): boolean {
  const isLanding = [...steps.values()].some(({ advancing }) => advancing?.to === commit);
  return !isLanding && (audited ? audited !== commit : !isPawls);
}

function requestsOf(project: Project, state: State): Request[] {
  const requests = Array.from(state.tasks).flatMap(([task, { blocked, skipped, request }]): Request[] => {
    const chore = choreOf(task);
    const feature = project.plan?.byId.get(task);
    if (
      !blocked ||
      !currentTask(project, state, task) ||
      skipped ||
      (chore === 'plan' && project.plan) ||
      (!chore && (!feature || isFinished(project, feature)))
    )
      return [];
    const id = nameOf(task);
    const [kind, verb] = blocked.question ? (['question', 'answer'] as const) : (['blocked', 'retry'] as const);
    const asked = chore === 'add' ? request : undefined;
    return [{ kind, task, id, title: titleOf(task, feature), asked, text: blocked.text, command: commandOn(verb, id) }];
  });
  return requests.sort((a, b) => b.kind.localeCompare(a.kind));
}
