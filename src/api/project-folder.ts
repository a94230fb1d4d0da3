import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { onMeantBranch } from '../repo/named-branch.ts';
import { Repository } from '../repo/repository.ts';
import { loadSettings } from '../settings/load.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../system/errors.ts';
import type { ProjectOptions } from './options.ts';

/** The folder that a command was pointed at. */
export interface ProjectFolder {
  directory: string;
  env: NodeJS.ProcessEnv;
  settings: Settings;
  /** Only if the folder is its root, or has files in it. */
  repository?: Repository;
}

/** With `isFresh`, a command means the checkout unless it names a branch, whatever the latest run built on. */
export async function openProjectFolder(
  { projectDir = '.', environment: env = process.env, branch, ...overrides }: ProjectOptions,
  isFresh: (directory: string, settings: Settings) => boolean = () => false,
): Promise<ProjectFolder> {
  const directory = resolve(projectDir);
  if (statSync(directory, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`${directory} is a file, not a folder.`, "Name the project's folder with -C.");
  }
  const plan = overrides.plan && isAbsolute(overrides.plan) ? relative(directory, overrides.plan) : overrides.plan;
  const settings = loadSettings(directory, { ...overrides, plan });
  const found = await Repository.of(directory, env);
  if (branch !== undefined && !(await found?.resolve('HEAD')))
    throw new UserError(
      `--branch needs a repository with a commit, and ${directory} is none.`,
      'For a new project, leave it out.',
    );
  const repository = found && (await onMeantBranch(found, branch, !isFresh(directory, settings)));
  return { directory, env, repository, settings };
}

/** For what has to work while pawl.json or the plan is broken. */
export async function findRepository(options: ProjectOptions): Promise<Repository | undefined> {
  const found = await Repository.of(resolve(options.projectDir ?? '.'), options.environment ?? process.env);
  return found && onMeantBranch(found, options.branch, true);
}

export function noProject(directory: string): UserError {
  return new UserError(`There is no plan in ${directory}.`, 'To start a project there, type: pawl run "what to build"');
}
