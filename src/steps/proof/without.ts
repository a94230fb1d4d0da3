import pLimit from 'p-limit';
import type { Context } from '../../engine/context.ts';
import type { Tested } from '../../model/task/blame.ts';
import { mayPredateWork, type Observed } from '../../model/task/proof.ts';
import { featureOfCheck } from '../../project/project.ts';
import type { CheckResult } from '../../protocol/job.ts';
import { resultsOf } from '../../protocol/results.ts';
import { runWithout } from '../gate/comparisons.ts';
import { commitWithout, withoutWork } from '../testbeds.ts';
import type { CheckFiles } from './subjects.ts';

/** Trees without the work that are tried at once. Each has a workspace of its own. */
const AT_ONCE = 2;

/** Runs each check where it has to fail. By id, or nothing if that was interrupted. */
export async function seeThemFail(
  context: Context,
  { step, base, tip, members }: Tested,
  subjects: CheckFiles[],
  pointless: AbortSignal,
): Promise<Map<string, Pick<Observed, 'without' | 'onCaught'>> | undefined> {
  const { repository } = context;
  const candidate = members[0]!;
  const seen = new Map(subjects.map(({ id }): [string, Pick<Observed, 'without' | 'onCaught'>] => [id, {}]));
  let [jobs, isCutShort] = [0, false];
  const run = async (absent: string | undefined, ids: string[]): Promise<(CheckResult | undefined)[]> => {
    const testbed = await withoutWork(repository, base, tip.commit, absent);
    const files = ids.map((id) => tip.checks.get(id)!);
    const result = await runWithout(context, step, `${step}-without-${jobs++}`, testbed, files, pointless);
    isCutShort ||= !result;
    return files.map((file) => resultsOf(result).find((one) => one.file === file));
  };
  const tryOn = async (commit: string | undefined, ids: string[]): Promise<void> => {
    const results = await run(commit, ids);
    const proof = commit ? ({ against: 'before', commit } as const) : ({ against: 'blank' } as const);
    ids.forEach((id, index) => (seen.get(id)!.without = results[index] && { proof, result: results[index] }));
    // A failure against an app that is not running would prove nothing.
    const left = ids.filter(
      (id, index) => !results[index] || (results[index].status === 'passed' && mayPredateWork(id, candidate)),
    );
    if (commit && left.length > 0 && !isCutShort) await tryOn(undefined, left);
  };

  const groups = new Map<string | undefined, string[]>();
  for (const { id } of subjects) {
    const commit = await commitWithout(repository, base, id, candidate);
    groups.set(commit, [...(groups.get(commit) ?? []), id]);
  }
  await pLimit(AT_ONCE).map(groups, ([commit, ids]) => tryOn(commit, ids));
  for (const [check, commit] of Object.entries(candidate.task.revision?.checks ?? {})) {
    const id = featureOfCheck(tip, check);
    if (!id || !seen.has(id) || !commit || !(await repository.resolve(commit))) continue;
    [seen.get(id)!.onCaught] = await run(commit, [id]);
  }
  return isCutShort ? undefined : seen;
}
