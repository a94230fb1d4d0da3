import { writeCommit, type Edit } from './commit.ts';
import { mergeManifest } from './manifests.ts';
import type { Repository } from './repository.ts';

export interface Merged {
  /** With conflict markers in the files that are listed in `conflicts`. */
  tree: string;
  /** To apply on top of `tree`: the conflicts that needed no judgement. */
  edits: Edit[];
  conflicts: string[];
}

/** Replays the changes from `base` to its child `commit` on top of `onto`, without a working tree. */
export async function merge(repository: Repository, base: string, commit: string, onto: string): Promise<Merged> {
  const { git } = repository;
  if (base === onto) return { tree: await repository.treeOf(commit), edits: [], conflicts: [] };

  // If the person rewrote history, git would pick another base and bring back what they took out.
  const ours = (await repository.isAncestor(base, onto))
    ? onto
    : await writeCommit(repository, { message: 'The branch', parents: [base], tree: await repository.treeOf(onto) });
  const { status, stdout, stderr } = await git.try([
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    ours,
    commit,
  ]);
  if (status > 1) throw new Error(`git merge-tree failed: ${stderr.trim()}`);

  const [tree, ...paths] = stdout.toString().split('\0').filter(Boolean);
  const merged: Merged = { tree: tree!, edits: [], conflicts: [] };
  for (const path of paths.map((one) => repository.fromRoot(one))) {
    const text = await mergeManifest(path, () =>
      repository.read([base, onto, commit].map((side) => `${side}:${path}`)),
    );
    if (text === undefined) merged.conflicts.push(path);
    else merged.edits.push({ path, text });
  }
  // git can report a conflict that belongs to no file, such as a folder renamed in two ways.
  if (status === 1 && paths.length === 0) merged.conflicts.push('.');
  return merged;
}
