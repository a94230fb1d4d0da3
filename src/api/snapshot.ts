import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { isLive, readState } from '../journal/journal.ts';
import { PLAN } from '../model/chores.ts';
import { newState, type State } from '../model/state.ts';
import { parsePlan } from '../plan/parse.ts';
import { loadProject, looseProject, planFilesOf } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import { PLAN_FILES } from '../protocol/layout.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../system/errors.ts';
import type { ProjectOptions } from './options.ts';
import { noProject, openProjectFolder, type ProjectFolder } from './project-folder.ts';
import { readPublished } from './pull-request/published.ts';
import { statusOf, type Status } from './status.ts';

/** A project as it stands, read without a lock and without changing anything. */
export interface Snapshot extends ProjectFolder {
  project: Project;
  state: State;
  live: boolean;
}

/** Where each feature stands, what has been spent, and what the run waits for. */
export async function status(options: ProjectOptions = {}): Promise<Status> {
  return statusIn(await readSnapshot(options));
}

export function statusIn({ repository, project, state, live, settings }: Snapshot): Status {
  const { url, source } = repository?.branch ? readPublished(repository, repository.branch) : {};
  const pullRequest = url ? { url, behind: source !== project.commit } : undefined;
  return { ...statusOf(project, state, { live, trustClaims: settings.trustClaims }), pullRequest };
}

/** `folded` is for a caller that has read the journal already. */
export async function readSnapshot(options: ProjectOptions, folded?: State): Promise<Snapshot> {
  // A plan that is somewhere else has no checks and no journal, but can still be read.
  const path = options.plan && resolve(options.projectDir ?? '.', options.plan);
  const outside = path && relative(resolve(options.projectDir ?? '.'), path).startsWith('../') ? path : undefined;
  const folder = await openProjectFolder(outside ? { ...options, plan: undefined } : options);
  const repository = outside ? undefined : folder.repository;

  const tip = repository?.tip();
  const state = folded ?? (repository ? readState(repository.pawlFolder) : newState());
  const settings = withRememberedPlan(folder, state);
  const commit = await tip;
  const committed = repository && commit ? await loadProject(repository, commit, settings) : undefined;
  const project = committed?.plan
    ? committed
    : readLoosePlan(folder, settings, state, outside ? [outside] : planFilesOf(settings));
  return {
    ...folder,
    settings,
    repository,
    project,
    state,
    live: Boolean(repository && isLive(repository.pawlFolder, state)),
  };
}

/** `--plan` is needed only once: later commands find the plan that the last run used. */
export function withRememberedPlan({ settings, directory }: ProjectFolder, state: State): Settings {
  const remembered = state.run.started?.planFile;
  const unusual = remembered && remembered !== PLAN_FILES[0] && existsSync(resolve(directory, remembered));
  return settings.plan || !unusual ? settings : { ...settings, plan: remembered };
}

function readLoosePlan(
  { directory }: ProjectFolder,
  settings: Settings,
  state: State,
  names: readonly string[],
): Project {
  const name = names.find((file) => statSync(resolve(directory, file), { throwIfNoEntry: false })?.isFile());
  if (name) return looseProject(settings, parsePlan(readFileSync(resolve(directory, name), 'utf8'), name));
  if (state.tasks.has(PLAN)) return looseProject(settings);
  if (settings.plan || isAbsolute(names[0]!))
    throw new UserError(
      `There is no plan at ${resolve(directory, names[0]!)}.`,
      "Check the path. It is taken from the project's folder.",
    );
  throw noProject(directory);
}
