import { basename } from 'node:path';
import { statusIn } from '../../api/snapshot.ts';
import type { FeatureStatus, Status } from '../../api/status.ts';
import { choreOf, titleOf } from '../../model/chores.ts';
import type { Limits } from '../../model/events.ts';
import type { Role } from '../../protocol/job.ts';
import type { Pace } from '../status/eta.ts';
import type { History, LandingRecord } from '../status/history.ts';
import type { ViewState } from './follower.ts';

const COSTLIEST = 6;

interface Named {
  id: string;
  title: string;
}

export interface FeatureRow extends FeatureStatus {
  dependsOn: string[];
  sessions: number;
  cost: number;
}

/** What every view needs. Nothing in it depends on the clock, so it changes only when the project does. */
export interface Overview extends Status {
  name: string;
  features: FeatureRow[];
  /** Of the latest run. */
  run: { spent: number; unknownCosts: number; limits?: Limits; billing: string[] };
  pace: Pace;
  burnUp: History['burnUp'];
  lastEventAt: number;
  landings: LandingRecord[];
  spentByRole: Partial<Record<Role, number>>;
  costliest: (Named & { cost: number })[];
  /** Features that a planning session has named, and that are not in the plan yet. */
  arriving: Named[];
  unreadable?: string;
  /** The server ends with the run. */
  besideRun: boolean;
}

export function overviewOf(view: ViewState, besideRun: boolean): Overview {
  const { project, state, history } = view;
  const status = statusIn(view);
  const { spent, unknownCosts, started } = state.run;
  return {
    ...status,
    name: basename(view.directory),
    features: status.features.map((feature) => {
      const { sessions = [], cost = 0 } = history.tasks.get(feature.id) ?? {};
      return { ...feature, dependsOn: project.plan!.byId.get(feature.id)!.dependsOn, sessions: sessions.length, cost };
    }),
    run: { spent, unknownCosts, limits: started?.limits, billing: started?.billing ?? [] },
    pace: view.pace,
    burnUp: history.burnUp,
    lastEventAt: history.lastEventAt,
    landings: history.landings,
    spentByRole: history.spentByRole,
    costliest: Array.from(history.tasks, ([id, { cost }]) => ({
      id,
      title: titleOf(id, project.plan?.byId.get(id)),
      cost,
    }))
      .filter(({ id, cost }) => cost > 0 && !choreOf(id))
      .sort((a, b) => b.cost - a.cost)
      .slice(0, COSTLIEST),
    arriving: status.steps.flatMap(({ step }) => view.arrivals.get(step) ?? []),
    unreadable: view.unreadable,
    besideRun,
  };
}
