/** The commits that a pull request shows, where those cannot be the branch's own. */
import type { Project } from '../../project/project.ts';
import { REPLAY_README, withoutReplay } from '../../project/replay.ts';
import { BRIEF_FILE, INIT_FILE, NOTES_FILE, PROOFS_FOLDER, REPLAY_FILE } from '../../protocol/layout.ts';
import { writeCommit } from '../../repo/commit.ts';
import { merge } from '../../repo/merge.ts';
import type { Repository } from '../../repo/repository.ts';
import { remake } from '../../repo/signing.ts';
import { UserError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { listed } from '../../system/text.ts';
import { withoutExemptions } from './exemptions.ts';

export interface Copying {
  /** The branch's commits after this one are copied. */
  since: string;
  /** The copies go on top of this one. */
  onto: string;
  codeOnly: boolean;
  /** Also leaves out the lines that keep the project's tools off Pawl's files. */
  dropsExemptions?: boolean;
}

/** Returns the last copy. A commit that is left with no change is left out, and so is the merge of a batch. */
export async function copyCommits(
  repository: Repository,
  project: Project,
  { since, onto, codeOnly, dropsExemptions }: Copying,
): Promise<string> {
  const hasOwnInit = (await repository.files(onto, [INIT_FILE])).size > 0;
  const own = [
    project.planFile,
    project.checksFolder,
    PROOFS_FOLDER,
    REPLAY_FILE,
    REPLAY_README,
    NOTES_FILE,
    BRIEF_FILE,
    ...(hasOwnInit ? [] : [INIT_FILE]),
  ];
  const isLeftOut = (path: string): boolean => codeOnly && own.some((other) => isInside(path, other));
  const tree = async (from: string, to: string): Promise<string> => {
    const changes = (await repository.changes(from, to)).filter(({ path }) => !isLeftOut(path));
    const edits = await Promise.all(
      changes.map(async ({ path, after }) =>
        codeOnly ? withoutReplay(repository, path, after) : { path, blob: after },
      ),
    );
    return writeCommit(repository, { message: 'The changes', parents: [from], edits });
  };

  let tip = onto;
  const undos: Undo[] = [];
  for (const commit of await commitsOf(repository, since, project.commit)) {
    const undo = dropsExemptions && (await withoutExemptions(repository, project, commit));
    if (undo) undos.push([commit, undo]);
    const merged = await merge(repository, since, await tree(since, await withUndos(repository, commit, undos)), onto);
    if (merged.conflicts.length > 0) {
      throw new UserError(
        `The branch conflicts with its base in ${listed(merged.conflicts)}.`,
        'Merge the base into it, and type: pawl run',
      );
    }
    const whole = await writeCommit(repository, {
      message: 'A copy',
      parents: [tip],
      tree: merged.tree,
      edits: merged.edits,
    });
    if ((await repository.changes(tip, whole)).length === 0) continue;
    const message = await repository.messageOf(commit);
    const words = codeOnly ? `${message.replace(/^Pawl-\w+: .*\n?/gm, '').trimEnd()}\n` : message;
    tip = await remake(repository, commit, { tree: `${whole}^{tree}`, parents: [tip], message: words });
  }
  return tip;
}

/** A commit, and a child of it that takes some of it back. */
type Undo = [commit: string, child: string];

/** What later work has built on stays. */
async function withUndos(repository: Repository, commit: string, undos: Undo[]): Promise<string> {
  let tip = commit;
  for (const [base, child] of undos) {
    const { tree, edits, conflicts } = await merge(repository, base, child, tip);
    if (conflicts.length === 0) tip = await writeCommit(repository, { message: 'Tidied', parents: [tip], tree, edits });
  }
  return tip;
}

/** Oldest first. The members of a batch are stacked, so each stands for itself. */
async function commitsOf(repository: Repository, since: string, tip: string): Promise<string[]> {
  const lines = await repository.git.text(['rev-list', '--reverse', '--first-parent', '--parents', `${since}..${tip}`]);
  const commits: string[] = [];
  for (const [commit, first, second] of lines
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))) {
    const isStack = second && (await repository.isAncestor(first!, second));
    // What a merge of the base brought is in `since` too, which the commits before it would seem to undo.
    if (
      second &&
      !isStack &&
      (await repository.isAncestor(since, second)) &&
      !(await repository.isAncestor(since, first!))
    )
      commits.length = 0;
    commits.push(...(isStack ? await commitsOf(repository, first!, second) : []), commit!);
  }
  return commits;
}
