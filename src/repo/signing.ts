import { UserError } from '../system/errors.ts';
import { writeCommit } from './commit.ts';
import { readObjects } from './objects.ts';
import type { Repository } from './repository.ts';

export interface Remake {
  tree?: string;
  parents?: string[];
  message?: string;
}

async function isSigning(repository: Repository): Promise<boolean> {
  return /^(true|yes|on|1)$/i.test((await repository.config()).get('commit.gpgsign') ?? '');
}

/** The same commit with the person's signature, if their git is set to sign. */
export async function signed(repository: Repository, commit: string): Promise<string> {
  return (await isSigning(repository)) ? remake(repository, commit, {}) : commit;
}

/** A commit like another, with its authors and times, and signed if the person's git is set to sign. */
export async function remake(repository: Repository, commit: string, changes: Remake): Promise<string> {
  const [object] = await readObjects(repository.git, [commit]);
  const [, header = '', message = ''] = /^([^]*?)\n\n([^]*)/.exec(object!.contents.toString()) ?? [];
  const people = Array.from(header.matchAll(/^(author|committer) (.*?) ?<(.*)> (.*)$/gm)).flatMap(
    ([, role, ...values]) =>
      ['NAME', 'EMAIL', 'DATE'].map((field, index) => [`GIT_${role!.toUpperCase()}_${field}`, values[index]!]),
  );
  const parents = changes.parents ?? Array.from(header.matchAll(/^parent (\w+)/gm), ([, id]) => id!);
  const sign = (await isSigning(repository)) ? ['-S'] : [];
  const args = ['commit-tree', ...sign, ...parents.flatMap((id) => ['-p', id]), changes.tree ?? `${commit}^{tree}`];
  const { status, stdout, stderr } = await repository.git
    .with(Object.fromEntries(people))
    .try(args, { input: changes.message ?? message });
  if (status === 0) return stdout.toString().trim();
  throw new UserError(
    `git is set to sign commits, and could not:\n${stderr.trim()}`,
    'Unlock your key so that signing asks for nothing, and run the same command again.',
  );
}

/** A key that cannot sign should stop a run before a session is paid for. */
export async function requireSigning(repository: Repository): Promise<void> {
  if (await isSigning(repository))
    await signed(repository, await writeCommit(repository, { message: 'A trial', parents: [] }));
}
