/** Skips the checks whose result is known already. */
import { basename } from 'node:path';
import type { CheckRequest } from '../engine/checker.ts';
import type { Context } from '../engine/context.ts';
import { isPlanning } from '../model/chores.ts';
import { suiteOf } from '../model/suite.ts';
import type { Tested } from '../model/task/blame.ts';
import { loadProject } from '../project/load.ts';
import { isPassing, isSessionsCheck, type Project } from '../project/project.ts';
import type { Check, CheckedResult, CheckResult, JobEvent } from '../protocol/job.ts';
import { BRIEF_FILE, NOTES_FILE, PROMPTS_FOLDER, PROOFS_FOLDER, SETTINGS_FILE } from '../protocol/layout.ts';
import { isTestSettings } from '../protocol/test-files.ts';
import { isInside } from '../system/files.ts';

/**
 * Leaves out the features' checks that passed at the commit `green`, if `tip` differs from it only on paper, and in the
 * checks that are `revised`. Those that differ stay, and so does a candidate's own.
 */
export async function withoutKnown(
  { repository, settings, head }: Context,
  green: string | undefined,
  tip: Project,
  checks: Check[],
  revised: string[] = [],
): Promise<Check[]> {
  const isHead = green === head.project.commit;
  if (!green || checks.length === 0 || !(isHead || (await repository.resolve(green)))) return checks;
  const papers = [tip.planFile, NOTES_FILE, BRIEF_FILE, ...revised];
  const changed = (await repository.changes(green, tip.commit)).map(({ path }) => path);
  if (!changed.every((path) => papers.includes(path) || isInside(path, PROOFS_FOLDER))) return checks;

  // The app or a check may read one of them.
  const isReader = (path: string): boolean =>
    ![...papers, SETTINGS_FILE, PROMPTS_FOLDER].some((other) => isInside(path, other)) &&
    !path.endsWith('.md') &&
    (!isTestSettings(path) || isInside(path, tip.checksFolder));
  // An import may leave out a spec's extension.
  const names = changed.filter((path) => papers.includes(path)).map((path) => basename(path, '.ts'));
  if ((await repository.filesWith(tip.commit, names)).some(isReader)) return checks;

  const before = isHead ? head.project : await loadProject(repository, green, settings);
  const passed = (before.plan?.features ?? []).filter((feature) => isPassing(before, feature));
  const known = new Set(passed.map(({ id }) => before.checks.get(id)));
  return checks.filter(({ file, last }) => last || !known.has(file) || changed.includes(file));
}

/** What the gate has to run. After a second look, it has seen the same code pass every check that has not changed. */
export async function checksForGate(context: Context, { tip, members }: Tested): Promise<Check[]> {
  const suite = suiteOf(tip, context.state, members);
  if (members.every(({ id }) => isPlanning(id))) return withoutKnown(context, context.state.audited, tip, suite);
  const revised = members.flatMap(({ check, task }) => [check ?? [], task.secondLook.done].flat());
  return withoutKnown(context, members[0]!.task.secondLook.green, tip, suite, revised);
}

/**
 * Runs checks on candidates. A dispute has to find every check that the work fails. Those that its coder was shown
 * failing, and has left as they were, are not run again, and a tester's needs no second run once one failure is certain.
 */
export async function checkCandidates(
  context: Context,
  { step, base, members }: Tested,
  request: CheckRequest,
  pointless?: AbortSignal,
  listen?: (event: JobEvent) => void,
): Promise<CheckedResult | undefined> {
  const { task, repairs } = members[0]!;
  const { work, setback } = task;
  if (members.length > 1 || !work?.dispute || repairs) return context.check(step, request, pointless, listen);

  const isAsShown = !work.edited && (setback?.reason === 'regression' || setback?.reason === 'check');
  const shown = request.checks.filter(({ file }) => isAsShown && setback.checks?.includes(file));
  const checks = request.checks
    .filter((check) => !shown.includes(check))
    .map((check): Check => {
      if (!isSessionsCheck(base, check.file)) return check;
      return shown.length > 0 ? { ...check, retries: 0 } : { ...check, disputable: true };
    });
  const result = await context.check(step, { ...request, checks }, pointless, listen);
  const failures = shown.map(({ file }, index): CheckResult => {
    const [output, evidence] =
      index === 0 ? [setback!.detail.replace(`${file}\n`, ''), setback!.evidence ?? []] : ['', []];
    return { file, status: 'failed', cases: [], output, ms: 0, evidence, judged: [] };
  });
  return result?.kind === 'ran' ? { ...result, results: [...failures, ...result.results] } : result;
}
