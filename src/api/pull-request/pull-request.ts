import { criteriaOf } from '../../plan/criteria.ts';
import { commitStyleOf, subjectIn } from '../../project/commit-style.ts';
import { loadProject } from '../../project/load.ts';
import { isClaimed, isFinished } from '../../project/project.ts';
import { baseOf } from '../../repo/named-branch.ts';
import { RemoteBranch } from '../../repo/remote-branch.ts';
import { UserError } from '../../system/errors.ts';
import { issuesIn } from '../brief.ts';
import { gh } from '../gh.ts';
import type { JobOptions } from '../options.ts';
import { readSnapshot, statusIn } from '../snapshot.ts';
import { bodyOf, type Described } from './body.ts';
import { readPublished, savePublished } from './published.ts';
import { testedCopy, type RepositorySnapshot } from './tested-copy.ts';

export interface PullRequestOptions extends JobOptions {
  /** Publishes the same commits without Pawl's own files. */
  codeOnly?: boolean;
}

export interface PullRequest {
  url: string;
  branch: string;
  /** The one that was pushed. */
  commit: string;
  /** False if an open one was updated. */
  opened: boolean;
}

/** Pushes the branch, and opens or updates its one draft pull request. It merges nothing. */
export async function pullRequest({
  codeOnly = false,
  sandbox,
  signal,
  ...options
}: PullRequestOptions = {}): Promise<PullRequest> {
  const snapshot = await readSnapshot(options);
  const { repository, project } = snapshot;
  const branch = repository?.branch ?? (await repository?.checkedOut());
  if (!repository || !branch || project.unborn || !(await repository.resolve(`refs/heads/${branch}`)))
    throw new UserError('There is no branch with a plan to publish.', 'Type: pawl run "what to build" --branch NAME');
  const subject = { ...snapshot, repository };
  const remote = await RemoteBranch.of(repository, branch);
  const base = await remote.fetchBase(baseOf(repository));
  if (base.name === branch)
    throw new UserError(`${branch} is the branch that pull requests go into.`, 'Build on another, with --branch NAME.');

  const last = readPublished(repository, branch);
  const listing = await gh(subject, [
    'pr',
    'list',
    '--head',
    branch,
    '--state',
    'all',
    '--json',
    'number,url,state,headRefOid',
  ]);
  const known = JSON.parse(listing) as { number: number; url: string; state: string; headRefOid: string }[];
  const open = known.find(({ state }) => state === 'OPEN');
  const merged = known.some(({ state, headRefOid }) => state === 'MERGED' && headRefOid === last.pushed)
    ? last.source
    : last.merged;

  const fork = await repository.mergeBase(base.commit, project.commit);
  if (!fork) throw new UserError(`${branch} shares no history with ${base.name}.`);
  // After a squash, the branch's own history would bring the merged work up again.
  const isSquashed =
    merged !== undefined &&
    merged !== fork &&
    (await repository.isAncestor(fork, merged)) &&
    (await repository.isAncestor(merged, project.commit));
  const [since, onto] = isSquashed ? [merged, base.commit] : [fork, fork];
  const { commit, remark } =
    codeOnly || isSquashed
      ? await testedCopy(subject, { since, onto, codeOnly }, { sandbox, signal })
      : { commit: project.commit, remark: '' };
  if (commit === onto)
    throw new UserError(
      `${branch} has nothing that ${base.name} lacks${codeOnly ? ", but for Pawl's own files" : ''}.`,
    );

  const { title, body } = await describe(subject, since, remark);
  await remote.push(commit, last.pushed);
  const published = { pushed: commit, source: project.commit, merged };
  savePublished(repository, branch, published);

  // A title that the person has reworded stays.
  const call = open
    ? ['edit', String(open.number)]
    : ['create', '--draft', '--head', branch, '--base', base.name, `--title=${title}`];
  const answer = await gh(subject, ['pr', ...call, '--body-file', '-'], body);
  const url = open?.url ?? answer.split('\n').at(-1)!;
  savePublished(repository, branch, { ...published, url });
  return { url, branch, commit, opened: !open };
}

/** Of the features that were not finished at `since`. */
async function describe(
  subject: RepositorySnapshot,
  since: string,
  remark: string,
): Promise<{ title: string; body: string }> {
  const { repository, project, settings } = subject;
  const before = await loadProject(repository, since, settings);
  const status = statusIn(subject);
  const features = status.features.flatMap((one): Described[] => {
    const [was, is] = [before, project].map(({ plan }) => plan?.byId.get(one.id));
    const isSame = before.proofs.records.get(one.id)?.digest === project.proofs.records.get(one.id)?.digest;
    const wasSettled = was && isSame && (isFinished(before, was) || isClaimed(before, was));
    const isAsBefore = wasSettled && (isFinished(project, is!) || isClaimed(project, is!));
    return isAsBefore ? [] : [{ ...one, acceptance: criteriaOf(is!) }];
  });

  // The rest of a backlog is listed, and is not what the pull request is about.
  const all = features.map(({ id }) => project.plan!.byId.get(id)!);
  const own = all.filter((feature) => isFinished(project, feature) || !before.plan?.byId.has(feature.id));
  const [first, ...others] = own.length > 0 ? own : all;
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  const words = { type: first?.kind ?? 'feat', title: first ? first.title + more : 'Changes' };
  const style = await commitStyleOf(repository, project.commit, settings);
  const title = subjectIn(style.kind === 'default' ? { ...style, kind: 'plain' } : style, { ...words, id: first?.id });
  const unchecked =
    status.uncheckedCommit &&
    `Pawl has not run the checks on ${status.uncheckedCommit.slice(0, 7)}, the latest commit.`;
  const issues = issuesIn(project.brief).filter((issue) => !issuesIn(before.brief).includes(issue));
  return { title, body: bodyOf(features, status, issues, [remark, unchecked || '']) };
}
