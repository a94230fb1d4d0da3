import { INIT_FILE, projectCheck } from '../protocol/layout.ts';
import { isTestFile } from '../protocol/test-files.ts';
import type { Repository } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';
import { scriptsIn } from './manifest.ts';
import type { Project } from './project.ts';

/** The files that the initializer has to write first: a way to start the app, and one to run its tests if it has any. */
export async function lacksOf(
  repository: Repository,
  { commit, checksFolder, checkFiles }: Pick<Project, 'commit' | 'checksFolder' | 'checkFiles'>,
  hasInit: boolean,
): Promise<string[]> {
  const lacks = hasInit ? [] : [INIT_FILE];
  if (checkFiles.has(projectCheck(checksFolder))) return lacks;
  const [files, [manifest]] = await Promise.all([
    repository.files(commit, ['.']),
    repository.read([`${commit}:package.json`]),
  ]);
  const script = scriptsIn(manifest).test;
  const isTest = (path: string): boolean =>
    isTestFile(path) && !/\.(md|txt)$/.test(path) && !isInside(path, checksFolder) && !checkFiles.has(path);
  // `npm init` writes a script that only says that there is none.
  const hasTests =
    (typeof script === 'string' && !script.includes('no test specified')) || [...files.keys()].some(isTest);
  return hasTests ? [...lacks, projectCheck(checksFolder)] : lacks;
}
