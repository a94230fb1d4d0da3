/** A copy is a tree that no gate has seen, so it is tested before it is published. */
import { suiteOf } from '../../model/suite.ts';
import { INIT_FILE, isProjectFile, projectCheck } from '../../protocol/layout.ts';
import { failuresIn } from '../../protocol/results.ts';
import { writeCommit } from '../../repo/commit.ts';
import type { Repository } from '../../repo/repository.ts';
import { UserError } from '../../system/errors.ts';
import { excerpt } from '../../system/text.ts';
import type { JobOptions } from '../options.ts';
import { runChecksNow } from '../run-checks.ts';
import type { Snapshot } from '../snapshot.ts';
import { copyCommits, type Copying } from './copy.ts';

export type RepositorySnapshot = Snapshot & { repository: Repository };

const LEFT_OUT = "Pawl's plan, checks and proofs are left out of these commits.";

/** With what to say of it. */
export async function testedCopy(
  subject: RepositorySnapshot,
  copying: Copying,
  how: Pick<JobOptions, 'sandbox' | 'signal'>,
): Promise<{ commit: string; remark: string }> {
  const { repository, project, state } = subject;
  const { checksFolder } = project;
  const { codeOnly, onto } = copying;
  const checks = suiteOf(project, state).filter(({ file }) => !codeOnly || file === projectCheck(checksFolder));
  const commit = await copyCommits(repository, project, { ...copying, dropsExemptions: codeOnly });
  if (commit === onto || checks.length === 0)
    return { commit, remark: codeOnly ? `${LEFT_OUT} The project has no tests of its own that Pawl runs.` : '' };

  const means = Array.from(await repository.files(project.commit, [INIT_FILE, `${checksFolder}/`]), ([path, blob]) => ({
    path,
    blob,
  }));
  const edits = means.filter(({ path }) => !codeOnly || isProjectFile(checksFolder, path) || !/\.[jt]s$/.test(path));
  // The lines that hide the means from the project's tools come back with them.
  const copy = codeOnly ? await copyCommits(repository, project, copying) : commit;
  const tested = await writeCommit(repository, {
    message: 'A copy, with the means to test it',
    parents: [copy],
    edits,
  });
  const request = { id: 'pr', commit: tested, branch: project.commit, checks, failFast: true };
  const [failure] = failuresIn(await runChecksNow(subject, request, how));
  if (failure)
    throw new UserError(
      `${failure.file} fails on the tree to be published, so nothing was pushed.\n${excerpt(failure.output, 3000)}`,
    );
  return {
    commit,
    remark: codeOnly ? `${LEFT_OUT} The project's own tests pass without them.` : 'Every check passes on this tree.',
  };
}
