/** The branch on the person's remote. Pawl pushes to it only when asked, and never over another's commits. */
import { UserError } from '../system/errors.ts';
import { excerpt, plain } from '../system/text.ts';
import { hooksFolder } from './hooks.ts';
import type { Repository } from './repository.ts';

export class RemoteBranch {
  readonly #repository: Repository;
  readonly #remote: string;
  readonly #ref: string;

  private constructor(repository: Repository, remote: string, branch: string) {
    this.#repository = repository;
    this.#remote = remote;
    this.#ref = `refs/heads/${branch}`;
  }

  /** On the remote that the person's own `git push` would choose. */
  static async of(repository: Repository, branch: string): Promise<RemoteBranch> {
    const config = await repository.config();
    const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
    const chosen = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`].map((key) =>
      config.get(key),
    );
    const remote = [...chosen, 'origin', remotes[0]].find((name) => name && remotes.includes(name));
    if (!remote) throw new UserError('This repository has no remote to push to.', 'Type: git remote add origin URL');
    return new RemoteBranch(repository, remote, branch);
  }

  /** The tip of another branch there, or else of the remote's default one. */
  async fetchBase(name: string | undefined): Promise<{ name: string; commit: string }> {
    const listing = await this.#call(['ls-remote', '--symref', this.#remote, 'HEAD', `refs/heads/${name}`]);
    const isThere = listing.split('\n').some((line) => line.endsWith(`\trefs/heads/${name}`));
    const base = isThere ? name : /^ref: refs\/heads\/(.+)\tHEAD/m.exec(listing)?.[1];
    if (!base) throw new UserError(`The remote ${this.#remote} has no branch to merge into.`, 'Push one first.');
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    await this.#call([...fetch, this.#remote, `+refs/heads/${base}:refs/pawl/base`]);
    return { name: base, commit: (await this.#repository.resolve('refs/pawl/base'))! };
  }

  /** What Pawl pushed `earlier` may be replaced, and nothing else. */
  async push(commit: string, earlier: string | undefined): Promise<void> {
    const [there] = (await this.#call(['ls-remote', this.#remote, this.#ref])).split('\t');
    const isBehind =
      !there || ((await this.#repository.resolve(there)) && (await this.#repository.isAncestor(there, commit)));
    if (!isBehind && there !== earlier) {
      throw new UserError(
        `${this.#ref.slice('refs/heads/'.length)} on ${this.#remote} has commits that Pawl did not push, so it pushed nothing.`,
        'Merge them into the branch here, and then type: pawl run',
      );
    }
    const hooks = await hooksFolder(this.#repository);
    const push = ['push', '--quiet', '--no-follow-tags', `--force-with-lease=${this.#ref}:${there}`];
    await this.#call([...push, this.#remote, `${commit}:${this.#ref}`], ['-c', `core.hooksPath=${hooks}`]);
  }

  async #call(args: string[], settings: string[] = []): Promise<string> {
    const { status, stdout, stderr } = await this.#repository.git.try([...settings, ...args]);
    if (status === 0) return stdout.toString();
    throw new UserError(
      `git ${args[0]} failed for the remote ${this.#remote}:\n${excerpt(plain(stderr).trim(), 2000)}`,
    );
  }
}
