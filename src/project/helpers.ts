/** Which files of the checks folder make up each check. */
import { basename } from 'node:path';
import { checkFilesOf, isBrowserCheck, isProjectFile, stemOf } from '../protocol/layout.ts';
import type { Repository } from '../repo/repository.ts';
import type { Project } from './project.ts';

/** A file in the checks folder that could be no check, or a test that a tester has put among the project's own. */
export function isHelper({ checksFolder, checkFiles, plan, proofs }: Project, path: string): boolean {
  if (!path.startsWith(`${checksFolder}/`)) return checkFiles.has(path);
  if (isBrowserCheck(path) || isProjectFile(checksFolder, path)) return false;
  if (!path.endsWith('.sh')) return true;
  return ![...plan!.byId.keys(), ...proofs.records.keys()].some((id) => checkFilesOf(checksFolder, id).includes(path));
}

export function isNamedAfter({ checksFolder }: Project, id: string, path: string): boolean {
  const stem = `${checksFolder}/${stemOf(id)}`;
  return path.startsWith(stem) && /^[._/-]/.test(path.slice(stem.length));
}

/** A test that this feature's tester has put among the project's own. */
export function isOwnTest({ checksFolder, proofs }: Project, id: string, path: string): boolean {
  return (
    !path.startsWith(`${checksFolder}/`) && Boolean(proofs.records.get(id)?.files.some((file) => file.path === path))
  );
}

/** By id: the check, the helpers that are named after it, and those that any of these mention. */
export async function filesOfChecks(
  repository: Repository,
  project: Project,
  ids: string[],
): Promise<Map<string, string[]>> {
  const helpers = [...project.checkFiles.keys()].filter((path) => isHelper(project, path));
  const paths = helpers.length > 0 ? [...helpers, ...ids.map((id) => project.checks.get(id)!)] : [];
  const contents = paths.length > 0 ? await repository.read(paths.map((path) => project.checkFiles.get(path)!.id)) : [];
  const texts = new Map(paths.map((path, index) => [path, String(contents[index])]));

  return new Map(
    ids.map((id) => {
      const files = new Set([
        project.checks.get(id)!,
        ...helpers.filter((path) => isNamedAfter(project, id, path) || isOwnTest(project, id, path)),
      ]);
      for (const file of files) for (const helper of helpers) if (mentions(texts.get(file)!, helper)) files.add(helper);
      return [id, [...files]];
    }),
  );
}

/** A spec imports a module without its ending, and a folder's index by the folder's name. */
export function mentions(text: string, helper: string): boolean {
  const module = helper.replace(/(\/index)?\.[cm]?[jt]sx?$/, '');
  return text.includes(basename(helper)) || text.includes(`/${basename(module)}`);
}
