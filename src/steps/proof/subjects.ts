import type { Tested } from '../../model/task/blame.ts';
import type { Observed } from '../../model/task/proof.ts';
import { filesOfChecks } from '../../project/helpers.ts';
import { blobOf, featureOfCheck, isSessionsCheck, recordOf } from '../../project/project.ts';
import type { Repository } from '../../repo/repository.ts';

export type CheckFiles = Pick<Observed, 'id' | 'files'>;

/** The testers' checks that the candidate's files are part of, each with all its files, the check's own first. */
export async function subjectsOf(repository: Repository, { base, tip, members }: Tested): Promise<CheckFiles[]> {
  const { checkFiles, draft, repairs } = members[0]!;
  const written = checkFiles.map(({ path }) => path);
  const meant = [draft?.check, ...(repairs?.checks ?? [])].flatMap(
    (check) => (check && featureOfCheck(tip, check)) || [],
  );
  const changesHelpers = checkFiles.some(({ path, replaces }) => replaces && !featureOfCheck(tip, path));
  const isProven = (id: string): boolean =>
    recordOf(base, id)?.passed === true && isSessionsCheck(base, base.checks.get(id)!);
  const files = await filesOfChecks(repository, tip, [
    ...new Set([...meant, ...(changesHelpers ? [...base.checks.keys()].filter(isProven) : [])]),
  ]);

  const subjects = [...files].filter(
    ([id, paths]) => meant.includes(id) || paths.some((path) => written.includes(path)),
  );
  subjects[0]![1].push(...written.filter((path) => !subjects.some(([, paths]) => paths.includes(path))));
  return subjects.map(([id, paths]) => ({
    id,
    files: paths.map((path) => {
      const author = written.includes(path) ? 'tester' : (base.proofs.authors.get(path) ?? 'person');
      return { path, blob: checkFiles.find((file) => file.path === path)?.blob.id ?? blobOf(tip, path), author };
    }),
  }));
}
