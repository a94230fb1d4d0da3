/** What each role may change. Nothing stops a session from changing more: Pawl just does not take it. */
import type { ResolvedTask } from '../model/task/resolve.ts';
import { isHelper, isNamedAfter } from '../project/helpers.ts';
import { featureOfCheck, isSessionsCheck, type Project } from '../project/project.ts';
import * as layout from '../protocol/layout.ts';
import type { Change } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';

/** These tell the person's git which servers to call. */
const GIT_FETCHES_BY = ['.gitmodules', '.lfsconfig'];

export type Permission = (project: Project, resolved: ResolvedTask) => MayChange;

type MayChange = (path: string) => boolean;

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

export function isPersons(project: Project, path: string): boolean {
  return project.checkFiles.has(path) && !isSessionsCheck(project, path);
}

/** The project's own check too, and the fixture until a check depends on it, unless the person wrote them. */
export function codeAndScaffold(project: Project): MayChange {
  const fixtures = layout.fixturesFile(project.checksFolder);
  const isInUse = project.checkFiles.has(fixtures) && project.checks.size > 0;
  const scaffold = [layout.projectCheck(project.checksFolder), ...(isInUse ? [] : [fixtures])];
  const isCode = code(project);
  return (path) => (scaffold.includes(path) && !isPersons(project, path)) || isCode(path);
}

/** The feature's check, and helpers that are named after it. */
export function ownCheck(project: Project, { id }: ResolvedTask): MayChange {
  const names = layout.checkFilesOf(project.checksFolder, id);
  return (path) => names.includes(path) || isHelperOf(project, id, path);
}

export function checksThatWereRead(project: Project, { id, read }: ResolvedTask): MayChange {
  const ids = read.map((check) => featureOfCheck(project, check) ?? id);
  return (path) => read.includes(path) || ids.some((one) => isHelperOf(project, one, path));
}

/** With any helper, since each check that uses a changed one is proven again. */
export function disputedChecks(project: Project, { task }: ResolvedTask): MayChange {
  return (path) => task.dispute!.checks.includes(path) || isHelper(project, path);
}

function isHelperOf(project: Project, id: string, path: string): boolean {
  return (
    isNamedAfter(project, id, path) && isHelper(project, path) && path !== layout.fixturesFile(project.checksFolder)
  );
}

/** A file that takes the place of a folder would remove what is in it, so it goes if any of that must stay. */
export function allowedChanges(changes: Change[], mayChange: (path: string) => boolean): Change[] {
  const kept = changes.filter(({ path, before }) => before && !mayChange(path)).map(({ path }) => path);
  return changes.filter(({ path }) => mayChange(path) && !kept.some((other) => overlap(path, other)));
}

function overlap(a: string, b: string): boolean {
  return isInside(a, b) || isInside(b, a);
}
