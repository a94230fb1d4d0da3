/** What one task needs next. Pure, and shared by the decision, the steps and the status. */
import type { Feature } from '../../plan/feature.ts';
import { isFinished, type Project } from '../../project/project.ts';
import type { Role } from '../../protocol/job.ts';
import { choreOf, CHORES } from '../chores.ts';
import type { Duty, Work } from './parts.ts';
import type { ResolvedTask } from './resolve.ts';

export function needOf(resolved: ResolvedTask): Role | 'proof' | 'gate' | 'audit' {
  const { id, task, claimed, draft, checkFiles, trial } = resolved;
  const chore = choreOf(id);
  if (task.next === 'dispute') return 'tester';
  // A claim whose check failed is reopened before anyone builds it.
  if (task.next === 'build' && claimed) return draft ? 'audit' : 'tester';
  if (task.next === 'build') return chore ? CHORES[chore].role : 'coder';
  // This goes first, so that the feature's own tester can give the verdict.
  if (testsOf(resolved) === 'uncompared') return 'proof';
  if (dutyOf(resolved)) return 'tester';
  return checkFiles.length > 0 && !trial ? 'proof' : 'gate';
}

export function dutyOf(resolved: ResolvedTask): Duty | undefined {
  const { task, feature, check, chore, read } = resolved;
  if (task.next === 'dispute') return 'ruling';
  if (feature && !check && chore !== 'unopposed') return 'check';
  if (testsOf(resolved) === 'failing') return 'tests';
  return read.length > 0 && task.secondLook.dueFor === task.work?.commit ? 'second-look' : undefined;
}

/** How the work fares under the branch's versions of the project's tests. Nothing if that is no question. */
export function testsOf({ task, claimed }: ResolvedTask): 'uncompared' | 'passing' | 'failing' | undefined {
  const { work, comparison, accepted } = task;
  if (!work?.tests || claimed || accepted?.digest === work.tests.digest) return undefined;
  if (comparison?.work !== work.commit) return 'uncompared';
  return comparison.failure === undefined ? 'passing' : 'failing';
}

export function isSettled(project: Project, feature: Feature, trustClaims: boolean): boolean {
  return isFinished(project, feature) || (trustClaims && feature.passes);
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
  const failedGate = ['check', 'regression', 'project-check', 'app', 'dispute-lost', 'tests-changed'].includes(
    task.setback?.reason ?? '',
  );
  return lastAttempt && failedGate && !task.work?.resumable ? undefined : task.work;
}
