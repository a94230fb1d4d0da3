/** What each role may change. Nothing stops a session from changing more: Pawl just does not take it. */
import type { ResolvedTask } from '../model/task/resolve.ts';
import { isSessionsCheck, type Project } from '../project/project.ts';
import * as layout from '../protocol/layout.ts';
import type { Change } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';

/** These tell the person's git which servers to call. */
const GIT_FETCHES_BY = ['.gitmodules', '.lfsconfig'];

export type Permission = (project: Project, resolved: ResolvedTask) => MayChange;

type MayChange = (path: string, existed?: boolean) => boolean;

export function nothing(): MayChange {
  return () => false;
}

/** The plan and the notes are not code: what a session adds to them is carried over separately. */
export function code({ planFile, checksFolder }: Project): MayChange {
  const { BRIEF_FILE, NOTES_FILE, PLAN_FILES, PROMPTS_FOLDER, SETTINGS_FILE } = layout;
  // In lower case, because on macOS `Checks/` is the same folder.
  const reserved = [planFile, ...PLAN_FILES, checksFolder, BRIEF_FILE, NOTES_FILE, SETTINGS_FILE, PROMPTS_FOLDER]
    .concat(GIT_FETCHES_BY)
    .map((path) => path.toLowerCase());
  return (path) => !reserved.some((other) => overlap(path.toLowerCase(), other));
}

/** The project's own check and the fixture too, unless the person wrote them. */
export function codeAndScaffold(project: Project): MayChange {
  const scaffold = [layout.projectCheck(project.checksFolder), layout.fixturesFile(project.checksFolder)].filter(
    (path) => !project.checkFiles.has(path) || isSessionsCheck(project, path),
  );
  const isCode = code(project);
  return (path) => scaffold.includes(path) || isCode(path);
}

/** New files only: the feature's check, and helpers named after it that could not be mistaken for another's check. */
export function ownCheck({ checksFolder, plan }: Project, { id }: ResolvedTask): MayChange {
  const stem = `${checksFolder}/${layout.stemOf(id)}`;
  return (path, existed) => {
    if (existed) return false;
    if (layout.checkFilesOf(checksFolder, id).includes(path)) return true;
    if (!path.startsWith(stem) || !/^[._/-]/.test(path.slice(stem.length))) return false;
    if (layout.isBrowserCheck(path) || path === layout.fixturesFile(checksFolder)) return false;
    return !plan!.features.some((other) => layout.checkFilesOf(checksFolder, other.id).includes(path));
  };
}

export function disputedChecks({ checksFolder }: Project, { task }: ResolvedTask): MayChange {
  return (path) => task.dispute!.checks.includes(path) || path === layout.fixturesFile(checksFolder);
}

/** A file that takes the place of a folder would remove what is in it, so it goes if any of that must stay. */
export function allowedChanges(changes: Change[], mayChange: (path: string) => boolean): Change[] {
  const kept = changes.filter(({ path, before }) => before && !mayChange(path)).map(({ path }) => path);
  return changes.filter(({ path }) => mayChange(path) && !kept.some((other) => overlap(path, other)));
}

function overlap(a: string, b: string): boolean {
  return isInside(a, b) || isInside(b, a);
}
