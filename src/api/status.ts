import { choreOf, nameOf, titleOf } from '../model/chores.ts';
import type { Outcome, StepKind } from '../model/events.ts';
import { quirksOf, type State } from '../model/state.ts';
import { unmetDependencies } from '../model/task/next.ts';
import type { Feature } from '../plan/feature.ts';
import { blobOf, isClaimed, isPassing, type Project } from '../project/project.ts';
import type { Proof } from '../project/proofs.ts';
import { commandOn } from './commands.ts';

export type FeatureState = 'todo' | 'working' | 'passing' | 'claimed' | 'blocked' | 'skipped';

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
  text: string;
  command: string;
}

export interface Status {
  planFile: string;
  total: number;
  passing: number;
  claimed: number;
  features: FeatureStatus[];
  /** US dollars, over all runs. */
  spent: number;
  /** How many sessions' cost is not in `spent`, or not all of it. */
  unknownCosts: number;
  running: boolean;
  steps: { step: string; kind: StepKind; tasks: string[]; startedAt: number; activity?: string; machine?: string }[];
  waiting: { until: number; reason: string }[];
  /** During a run with a queue. */
  workers?: { machines: string[]; problem?: string };
  needsYou: Request[];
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

  const stateOf = (feature: Feature): FeatureState => {
    const task = state.tasks.get(feature.id);
    if (isPassing(project, feature)) return 'passing';
    if (task?.skipped) return 'skipped';
    if (task?.blocked) return 'blocked';
    if (busy.has(feature.id) || (live && task && task.next !== 'build')) return 'working';
    return isClaimed(project, feature) ? 'claimed' : 'todo';
  };
  const features = (project.plan?.features ?? []).map((feature): FeatureStatus => {
    const { id, title } = feature;
    const [resolved, check] = [stateOf(feature), project.checks.get(id)];
    if (resolved === 'passing') {
      const { commit, proof } = project.proofs.landings.get(id) ?? {};
      return {
        id,
        title,
        state: resolved,
        check,
        commit,
        proof,
        judged: state.judged.get(id),
        flaky: isFlaky(check!) || undefined,
      };
    }
    const unmet = unmetDependencies(project, feature, trustClaims);
    const attempts = state.tasks.get(id)?.attempts || undefined;
    return { id, title, state: resolved, check, attempts, waitsFor: unmet.length > 0 ? unmet : undefined };
  });

  const { ended, waits, workers } = state.run;
  return {
    planFile: project.planFile,
    total: features.length,
    passing: features.filter((feature) => feature.state === 'passing').length,
    claimed: features.filter((feature) => feature.state === 'claimed').length,
    features,
    spent: state.spent,
    unknownCosts: state.unknownCosts,
    running: live,
    steps: steps.map(([step, { kind, tasks, startedAt, activity, machine }]) => ({
      step,
      kind,
      tasks,
      startedAt,
      activity,
      machine,
    })),
    waiting: Object.values(waits).flatMap(({ until, reason }) => (live && until > Date.now() ? { until, reason } : [])),
    workers: live && workers ? { machines: workers.machines, problem: workers.problem } : undefined,
    needsYou: requestsOf(project, state),
    deniedHosts: [...state.deniedHosts],
    lastRun: ended && { outcome: ended.outcome, message: ended.message, at: ended.at },
  };
}

function requestsOf(project: Project, state: State): Request[] {
  const requests = Array.from(state.tasks).flatMap(([task, { blocked, skipped }]): Request[] => {
    const chore = choreOf(task);
    const feature = project.plan?.byId.get(task);
    if (
      !blocked ||
      skipped ||
      (chore === 'plan' && project.plan) ||
      (!chore && (!feature || isPassing(project, feature)))
    )
      return [];
    const id = nameOf(task);
    const [kind, verb] = blocked.question ? (['question', 'answer'] as const) : (['blocked', 'retry'] as const);
    return [{ kind, task, id, title: titleOf(task, feature), text: blocked.text, command: commandOn(verb, id) }];
  });
  return requests.sort((a, b) => b.kind.localeCompare(a.kind));
}
