import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../system/errors.ts';
import { readIfThere } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import type { Repository } from './repository.ts';

const BASE = 'base';

/** The repository as seen from the branch that a command means: the one named, or else the one that the latest run built on. */
export async function onMeantBranch(
  repository: Repository,
  named: string | undefined,
  followsLatest: boolean,
): Promise<Repository> {
  if (named !== undefined) {
    const { status } = await repository.git.try(['check-ref-format', `refs/heads/${named}`]);
    if (status !== 0 || /^(-|HEAD$|@$)/.test(named))
      throw new UserError(`"${oneLine(named)}" cannot be the name of a branch.`);
    return repository.onBranch(named);
  }
  if (!existsSync(join(repository.pawlFolder, 'branches'))) return repository;
  const latest = followsLatest && readIfThere(latestFile(repository));
  for (const name of [await repository.checkedOut(), latest]) {
    const known = name && repository.onBranch(name);
    if (known && existsSync(known.pawlFolder) && (await known.resolve(`refs/heads/${name}`))) return known;
  }
  return repository;
}

/** As a run starts: makes the branch if need be, and remembers it for later commands. */
export async function startOnBranch(repository: Repository): Promise<void> {
  const { branch, pawlFolder, git } = repository;
  if (!branch) return rmSync(latestFile(repository), { force: true });
  mkdirSync(pawlFolder, { recursive: true });
  if (!(await repository.resolve(`refs/heads/${branch}`))) {
    const { status, stderr } = await git.try([
      'update-ref',
      '-m',
      'pawl: created from HEAD',
      `refs/heads/${branch}`,
      'HEAD',
      '',
    ]);
    if (status !== 0) throw new UserError(`git cannot make the branch ${branch}:\n${stderr.trim()}`);
    writeFileSync(join(pawlFolder, BASE), (await repository.checkedOut()) ?? '');
  }
  writeFileSync(latestFile(repository), branch);
}

function latestFile(repository: Repository): string {
  return join(repository.onBranch(undefined).pawlFolder, 'latest-branch');
}

/** The branch that was checked out when Pawl made this one. */
export function baseOf({ pawlFolder }: Repository): string | undefined {
  return readIfThere(join(pawlFolder, BASE)) || undefined;
}

/** The folder in which the branch is checked out, if it is. */
export async function worktreeOf({ git, branch }: Repository): Promise<string | undefined> {
  const fields = await git.fields(['worktree', 'list', '--porcelain', '-z']);
  const at = fields.indexOf(`branch refs/heads/${branch}`);
  return at === -1
    ? undefined
    : fields
        .slice(0, at)
        .findLast((field) => field.startsWith('worktree '))!
        .slice('worktree '.length);
}
