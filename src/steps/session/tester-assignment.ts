import type { SessionStart } from '../../model/events.ts';
import { testsOf } from '../../model/task/next.ts';
import { criteriaFor } from '../../model/task/proof.ts';
import type { ResolvedTask } from '../../model/task/resolve.ts';
import { featureOfCheck, type Project } from '../../project/project.ts';
import type { SessionJob, Subject } from '../../protocol/job.ts';
import type { Repository } from '../../repo/repository.ts';
import { commitWithout, withoutWork } from '../testbeds.ts';

/** A ruling on more checks than this is told of the others only how they fare with the work. */
const MOST_TESTBEDS = 3;
/** A variable holds 128 KB. */
const MOST_NAMED = 200;

/** Which checks a tester is to work on, for its script and for `run_checks`. */
export async function assignmentOf(
  repository: Repository,
  project: Project,
  tasks: ResolvedTask[],
  { duty, base, commit }: SessionStart,
): Promise<Pick<SessionJob, 'feature' | 'variables' | 'subjects' | 'begun'>> {
  const resolved = tasks[0]!;
  const { id: own, task, feature, read, begun } = resolved;
  const idsOf = (checks: string[]): string[] => checks.map((check) => featureOfCheck(project, check) ?? own);
  const ids = {
    check: tasks.map(({ id }) => id),
    ruling: idsOf(task.dispute?.checks ?? []),
    'second-look': idsOf(read),
    tests: idsOf([]),
  }[duty!];

  const subjects: Subject[] = [];
  for (const [index, id] of ids.entries()) {
    const subject: Subject = { id, criteria: criteriaFor(project, id, tasks.find((one) => one.id === id) ?? resolved) };
    if (resolved.claimed && index > 0) subject.without = subjects[0]!.without;
    else if (index < MOST_TESTBEDS && !(id === own && resolved.chore)) {
      const absent = resolved.claimed ? undefined : await commitWithout(repository, project, id, resolved);
      subject.without = await withoutWork(repository, project, commit, absent === project.commit ? base : absent);
    }
    subjects.push(subject);
  }
  const isAsked = duty !== 'ruling' && duty !== 'second-look' && testsOf(resolved) === 'failing';
  const contents = begun.length > 0 ? await repository.read(begun.map(({ blob }) => blob.id)) : [];
  return {
    feature: duty === 'second-look' && !ids.includes(own) ? ids[0] : feature?.id,
    variables: {
      ...(tasks.length > 1 && { PAWL_ALSO: ids.slice(1).join(' ') }),
      ...(duty === 'ruling' && { PAWL_DISPUTED: ids.join(' ') }),
      ...(duty === 'second-look' && { PAWL_SECOND_LOOK: ids.join(' ') }),
      ...(isAsked && { PAWL_CHANGED_TESTS: task.work!.tests!.files.slice(0, MOST_NAMED).join('\n') }),
    },
    subjects,
    begun: begun.map(({ path, blob }, at) => ({
      path,
      mode: parseInt(blob.mode, 8) & 0o777,
      base64: contents[at]!.toString('base64'),
    })),
  };
}
