import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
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
  /** Only if the folder is its root. */
  repository?: Repository;
}

export async function openProjectFolder({
  projectDir = '.',
  environment: env = process.env,
  ...overrides
}: ProjectOptions): Promise<ProjectFolder> {
  const directory = resolve(projectDir);
  if (statSync(directory, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`${directory} is a file, not a folder.`, "Name the project's folder with -C.");
  }
  const plan = overrides.plan && isAbsolute(overrides.plan) ? relative(directory, overrides.plan) : overrides.plan;
  const repository = await Repository.at(directory, env);
  return { directory, env, repository, settings: loadSettings(directory, { ...overrides, plan }) };
}

export function noProject(directory: string): UserError {
  return new UserError(`There is no plan in ${directory}.`, 'To start a project there, type: pawl run "what to build"');
}
