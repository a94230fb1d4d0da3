/** The trees that a candidate is compared with: one without its work, and one without its changes to the tests. */
import { basename } from 'node:path';
import { absentAt } from '../model/task/proof.ts';
import type { ResolvedTask } from '../model/task/resolve.ts';
import { testChangesIn } from '../project/own-tests.ts';
import type { Project } from '../project/project.ts';
import type { Testbed } from '../protocol/job.ts';
import { NOTES_FILE, PROOFS_FOLDER } from '../protocol/layout.ts';
import { isTestFile } from '../protocol/test-files.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import type { Repository } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';

/** The commit on which the check of `id` has to fail, or nothing for a blank app. */
export async function commitWithout(
  repository: Repository,
  base: Project,
  id: string,
  candidate: ResolvedTask,
): Promise<string | undefined> {
  const commit = absentAt(base, id, candidate);
  if (!commit || commit === base.commit || (await repository.resolve(commit))) return commit;
  // History has been squashed or rebased.
  return repository.beforeAdding(base.checks.get(id)!, base.commit);
}

/**
 * `absent`, or else nothing at all, with everything of `tree` that is not the work: the checks, the plan, the notes and
 * the project's tests. So a check cannot fail for want of a test file, or get by on finding a flag.
 */
export async function withoutWork(
  repository: Repository,
  base: Project,
  tree: string,
  absent?: string,
): Promise<Testbed> {
  const onto = absent ?? (await writeCommit(repository, { message: 'A blank app', parents: [] }));
  const changes = await repository.changes(onto, tree);
  const isPawls = (path: string): boolean =>
    [base.checksFolder, base.planFile, NOTES_FILE, PROOFS_FOLDER].some((other) => isInside(path, other));
  const early = changes.flatMap(({ path, after }) => (isPawls(path) ? { path, blob: after } : []));
  const tests = changes.filter(({ path }) => !isPawls(path) && (isTestFile(path) || basename(path) === 'package.json'));
  const late = (await testChangesIn(repository, base, tests)).map(({ redo, path, before }) => ({
    edit: redo,
    undo: { path, blob: before },
  }));
  return { ...(await staged(repository, onto, early, late)), blank: absent ? undefined : true };
}

/** `tree` with the versions that `before` has of the project's tests, and of the scripts and settings for them. */
export async function withOldTests(
  repository: Repository,
  base: Project,
  tree: string,
  before: string,
): Promise<Testbed> {
  const changes = await testChangesIn(repository, base, await repository.changes(before, tree));
  // A job cannot write in the checks folder.
  const isEarly = ({ path }: { path: string }): boolean => isInside(path, base.checksFolder);
  const late = changes.flatMap(({ path, after, undo }) =>
    isEarly({ path }) ? [] : { edit: undo, undo: { path, blob: after } },
  );
  return staged(
    repository,
    tree,
    changes.filter(isEarly).map(({ undo }) => undo),
    late,
  );
}

async function staged(
  repository: Repository,
  onto: string,
  early: Edit[],
  late: { edit: Edit; undo: Edit }[],
): Promise<Testbed> {
  const edits = [...early, ...late.map(({ edit }) => edit)];
  const whole = await writeCommit(repository, { message: 'A tree to compare with', parents: [onto], edits });
  if (late.length === 0) return { commit: whole };
  const start = { message: 'The same, as its app is started', parents: [whole], edits: late.map(({ undo }) => undo) };
  return { commit: await writeCommit(repository, start), afterStart: whole };
}
