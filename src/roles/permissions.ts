/** What each role may change. Nothing stops a session from changing more: Pawl just does not take it. */
import type { Role } from '../jobs/job.ts';
import { matcherOf } from '../project/globs.ts';
import * as layout from '../project/layout.ts';
import { isSessionsCheck, type Project } from '../project/project.ts';
import type { Change } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';

/** These tell the person's git which servers to call. */
const GIT_FETCHES_BY = ['.gitmodules', '.lfsconfig'];

/** The plan and the notes are not among these files: what a session adds to them is carried over separately. */
export function builderMayChange(role: Role, project: Project, protect: string[]): (path: string) => boolean {
  if (role === 'reviewer') return () => false;
  const { planFile, checksFolder, checkFiles } = project;
  const { BRIEF_FILE, NOTES_FILE, PLAN_FILES, PROMPTS_FOLDER, SETTINGS_FILE } = layout;
  // In lower case, because on macOS `Checks/` is the same folder.
  const reserved = [planFile, ...PLAN_FILES, checksFolder, BRIEF_FILE, NOTES_FILE, SETTINGS_FILE, PROMPTS_FOLDER]
    .concat(GIT_FETCHES_BY)
    .map((path) => path.toLowerCase());
  const isProtected = matcherOf(protect);
  // The initializer looks after these two, unless the person wrote them.
  const shared = [layout.projectCheck(checksFolder), layout.fixturesFile(checksFolder)].filter(
    (path) => !checkFiles.has(path) || isSessionsCheck(project, path),
  );

  return (path) => {
    if (isProtected(path)) return false;
    if (role === 'initializer' && shared.includes(path)) return true;
    return !reserved.some((other) => overlap(path.toLowerCase(), other));
  };
}

/** A file that takes the place of a folder would remove what is in it, so it goes if any of that must stay. */
export function allowedChanges(changes: Change[], mayChange: (path: string) => boolean): Change[] {
  const kept = changes.filter(({ path, before }) => before && !mayChange(path)).map(({ path }) => path);
  return changes.filter(({ path }) => mayChange(path) && !kept.some((other) => overlap(path, other)));
}

/** Its feature's check, and helpers named after it that could not be mistaken for another feature's check. */
export function testerMayAdd({ checksFolder, plan }: Project, id: string, path: string): boolean {
  if (layout.checkFilesOf(checksFolder, id).includes(path)) return true;
  const stem = `${checksFolder}/${layout.stemOf(id)}`;
  if (!path.startsWith(stem) || !/^[._/-]/.test(path.slice(stem.length))) return false;
  if (layout.isBrowserCheck(path) || path === layout.fixturesFile(checksFolder)) return false;
  return !plan!.features.some((other) => layout.checkFilesOf(checksFolder, other.id).includes(path));
}

function overlap(a: string, b: string): boolean {
  return isInside(a, b) || isInside(b, a);
}
