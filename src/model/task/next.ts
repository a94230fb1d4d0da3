/** What one task needs next. Pure, and shared by the decision, the steps and the status. */
import type { Feature } from '../../plan/feature.ts';
import { isPassing, type Project } from '../../project/project.ts';
import type { Role } from '../../protocol/job.ts';
import { choreOf, CHORES } from '../chores.ts';
import type { Work } from '../events.ts';
import { lacksProof } from './proof.ts';
import type { ResolvedTask } from './resolve.ts';

export function needOf(resolved: ResolvedTask): Role | 'proof' | 'gate' | 'audit' {
  const { id, task, feature, claimed, draft, repairs, check } = resolved;
  const chore = choreOf(id);
  if (task.next === 'dispute') return 'tester';
  // A claim whose check failed is reopened before anyone builds it.
  if (task.next === 'build' && claimed) return draft ? 'audit' : 'tester';
  if (task.next === 'build') return chore ? CHORES[chore].role : 'coder';
  if (feature && !check) return 'tester';
  return (draft && lacksProof(resolved)) || (repairs && !repairs.proven) ? 'proof' : 'gate';
}

export function isSettled(project: Project, feature: Feature, trustClaims: boolean): boolean {
  return isPassing(project, feature) || (trustClaims && feature.passes);
}

/** The dependencies that a feature still waits for. A claim is tested whatever it depends on. */
export function unmetDependencies(project: Project, feature: Feature, trustClaims: boolean): string[] {
  if (feature.passes) return [];
  return feature.dependsOn.filter((id) => !isSettled(project, project.plan!.byId.get(id)!, trustClaims));
}

/** A coder's last attempt may have an agent of its own. */
export function isLastAttempt({ task }: ResolvedTask, role: Role, attempts: number): boolean {
  return role === 'coder' && task.attempts > 0 && task.attempts === attempts - 1;
}

/** The last attempt starts clean, since the same work has by then failed the gate more than once. */
export function startingWork({ task, claimed }: ResolvedTask, role: Role, lastAttempt: boolean): Work | undefined {
  if (role === 'tester') return claimed ? undefined : task.work;
  const failedGate = ['check', 'regression', 'project-check', 'app', 'dispute-lost'].includes(
    task.setback?.reason ?? '',
  );
  return lastAttempt && failedGate && !task.work?.resumable ? undefined : task.work;
}
