/** What each role may change. Nothing stops a session from changing more: Pawl just does not take it. */
import type { ResolvedTask } from '../model/task/resolve.ts';
import { isHelper, isNamedAfter, isOwnTest } from '../project/helpers.ts';
import { featureOfCheck, isSessionsCheck, type Project } from '../project/project.ts';
import * as layout from '../protocol/layout.ts';
import { isTestFile, isTestSettings } from '../protocol/test-files.ts';
import type { Change } from '../repo/repository.ts';
import { isInside } from '../system/files.ts';

/** In any folder of a monorepo. The first two tell the person's git which servers to call. */
const NEVER_CODE = /(^|\/)(\.gitmodules|\.lfsconfig|pawl\.json|\.pawl)(\/|$)/i;
/** The project's folder itself, or one that holds it. */
const ABOVE = /^\.\.?(\/\.\.)*$/;

export type Permission = (project: Project, resolved: ResolvedTask) => MayChange;

type MayChange = (path: string, isNew?: boolean) => boolean;

export function nothing(): MayChange {
  return () => false;
}

/** The plan and the notes are not code: what a session adds to them is carried over separately. */
export function code({ planFile, checksFolder, checkFiles }: Project, resolved: ResolvedTask): MayChange {
  const locked = [...checkFiles.keys(), ...resolved.checkFiles.map(({ path }) => path)];
  // In lower case, because on macOS `Checks/` is the same folder.
  const reserved = [planFile, ...layout.PLAN_FILES, checksFolder, layout.BRIEF_FILE, layout.NOTES_FILE]
    .concat(locked.filter((path) => !isInside(path, checksFolder)))
    .map((path) => path.toLowerCase());
  return (path) =>
    !NEVER_CODE.test(path) && !ABOVE.test(path) && !reserved.some((other) => overlap(path.toLowerCase(), other));
}

export function isPersons(project: Project, path: string): boolean {
  return project.checkFiles.has(path) && !isSessionsCheck(project, path);
}

/** The project's own check too, and the fixture until a check depends on it, unless the person wrote them. */
export function codeAndScaffold(project: Project, resolved: ResolvedTask): MayChange {
  const fixtures = layout.fixturesFile(project.checksFolder);
  const isInUse = project.checkFiles.has(fixtures) && project.checks.size > 0;
  const isScaffold = (path: string): boolean =>
    layout.isProjectFile(project.checksFolder, path) || (path === fixtures && !isInUse);
  const isCode = code(project, resolved);
  return (path) => (isScaffold(path) && !isPersons(project, path)) || isCode(path);
}

/** The feature's check, helpers that are named after it, and new tests where the project keeps its own. */
export function ownCheck(project: Project, { id }: ResolvedTask): MayChange {
  const names = layout.checkFilesOf(project.checksFolder, id);
  return (path, isNew) => names.includes(path) || isHelperOf(project, id, path) || isNewTest(project, path, isNew);
}

export function checksThatWereRead(project: Project, { id, read, checkFiles }: ResolvedTask): MayChange {
  const ids = read.map((check) => featureOfCheck(project, check) ?? id);
  const own = [...read, ...checkFiles.map(({ path }) => path)];
  return (path, isNew) =>
    own.includes(path) || ids.some((one) => isHelperOf(project, one, path)) || isNewTest(project, path, isNew);
}

/** With any helper, since each check that uses a changed one is proven again. */
export function disputedChecks(project: Project, { task, checkFiles }: ResolvedTask): MayChange {
  const own = [...task.dispute!.checks, ...checkFiles.map(({ path }) => path)];
  return (path) => own.includes(path) || isHelper(project, path);
}

function isNewTest({ checksFolder }: Project, path: string, isNew = false): boolean {
  const isReserved = NEVER_CODE.test(path) || isInside(path.toLowerCase(), checksFolder.toLowerCase());
  return isNew && !isReserved && isTestFile(path) && !isTestSettings(path);
}

function isHelperOf(project: Project, id: string, path: string): boolean {
  return (
    (isNamedAfter(project, id, path) || isOwnTest(project, id, path)) &&
    isHelper(project, path) &&
    path !== layout.fixturesFile(project.checksFolder)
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
