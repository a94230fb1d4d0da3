/** Everything that can be found wrong before a run starts, and so before anything is changed or spent. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { payerOf } from '../agents/credentials.ts';
import { parsePlan } from '../plan/parse.ts';
import { planFilesOf } from '../project/load.ts';
import { mayOpenPages, type Project } from '../project/project.ts';
import { BRIEF_FILE, NOTES_FILE, PROMPTS_FOLDER, SETTINGS_FILE } from '../protocol/layout.ts';
import type { Edit } from '../repo/commit.ts';
import { filtersOn } from '../repo/conversions.ts';
import { Repository } from '../repo/repository.ts';
import { proxySettings } from '../sandbox/proxy-settings.ts';
import { requireChromium } from '../sandbox/requirements.ts';
import { describeAgents } from '../settings/agents.ts';
import { UserError } from '../system/errors.ts';
import { isFile, isInside } from '../system/files.ts';
import { listed, shellWord } from '../system/text.ts';
import { hasPlanFile } from './brief.ts';
import type { RunOptions } from './options.ts';
import type { ProjectFolder } from './project-folder.ts';

/** What a folder may hold and still count as empty. */
const HARMLESS = [BRIEF_FILE, SETTINGS_FILE, PROMPTS_FOLDER, '.git', '.DS_Store', '.claude', '.agents', '.codex'];

/** For a folder with no commit yet: refuses one that has files of its own, and returns those for the first commit. */
export async function seedsOf(folder: ProjectFolder, { briefFile }: RunOptions): Promise<Edit[]> {
  const { directory, settings, env } = folder;
  if (!existsSync(directory)) return [];
  const allowed = [
    ...HARMLESS,
    ...settings.copy.map((path) => path.split('/')[0]),
    ...[briefFile ?? []].flat().map((path) => relative(directory, resolve(path)).split('/')[0]),
  ];
  const others = readdirSync(directory).filter((name) => !allowed.includes(name));
  if (others.length > 0) {
    const git = `git -C ${shellWord(directory)}`;
    if (!folder.repository && (await Repository.around(directory, env))) {
      throw new UserError(
        `${directory} is inside a repository, and none of its files is committed.`,
        `Type: ${git} add . && ${git} commit -m Start .`,
      );
    }
    throw new UserError(
      `${directory} ${folder.repository ? 'has no commit' : 'is no git repository'}, and is not empty: it holds ${listed(others, 3)}.`,
      `Choose an empty folder with -C. Or, to build on what is there, list its secrets and build output in a .gitignore, and type: ${git} init && ${git} add -A && ${git} commit -m Start`,
    );
  }
  const prompts = join(directory, PROMPTS_FOLDER);
  const paths = [
    SETTINGS_FILE,
    ...(existsSync(prompts) ? readdirSync(prompts).map((name) => `${PROMPTS_FOLDER}/${name}`) : []),
  ];
  return paths
    .filter((path) => isFile(join(directory, path)))
    .map((path) => ({ path, text: readFileSync(join(directory, path), 'utf8') }));
}

/** A brief that is typed in a project's `src/` is not meant to start a second project there. */
export function requireOwnFolder({ directory, settings, repository }: ProjectFolder): void {
  if (!repository?.folder || hasPlanFile(directory, settings) || isFile(join(directory, SETTINGS_FILE))) return;
  const above = repository.folder.split('/').map((_, depth, parts) => join(repository.root, ...parts.slice(0, depth)));
  const planned = above.findLast((folder) => hasPlanFile(folder, settings));
  if (!planned) return;
  throw new UserError(
    `${directory} is part of the project in ${planned}.`,
    `Run the same command there. Or, to make this folder a project of its own, commit a ${SETTINGS_FILE} in it that holds {}`,
  );
}

/** Pawl builds on HEAD. A plan, check or setting that differs from it would not do what the person expects. */
export async function requireCommitted(
  { settings, directory }: ProjectFolder,
  repository: Repository,
  project: Project,
): Promise<void> {
  if (isFile(join(directory, settings.checks)))
    throw new UserError(
      `${settings.checks} is a file, and Pawl needs a folder for checks.`,
      'Name another as "checks" in pawl.json.',
    );
  const planFiles = project.plan ? [project.planFile] : planFilesOf(settings);
  const watched = [...planFiles, settings.checks, SETTINGS_FILE, PROMPTS_FOLDER];
  const changed = await repository.uncommitted(watched);
  const ignored = project.plan ? [] : planFiles.filter((file) => isFile(join(directory, file)));
  const files = [...new Set([...changed, ...ignored])].filter(
    (path) => !/(^|\/)(\.DS_Store|\..*\.sw[op]|.*~)$/.test(path),
  );
  if (files.length === 0) return;

  const plan = files.find((path) => planFiles.includes(path) && isFile(join(directory, path)));
  if (plan) parsePlan(readFileSync(join(directory, plan), 'utf8'), plan);
  // Naming the paths twice keeps whatever else is staged out of that commit.
  const git = `git -C ${shellWord(directory)}`;
  const paths = watched
    .filter((one) => files.some((path) => isInside(path, one)))
    .map(shellWord)
    .join(' ');
  throw new UserError(
    `There are uncommitted changes in ${listed(files)}, and Pawl builds only on what is committed.`,
    `Type: ${git} add ${ignored.length > 0 ? '-f ' : ''}-- ${paths} && ${git} commit -m "Update the plan" -- ${paths}`,
  );
}

/** Pawl reads and writes these in commits, where a filter would leave it a pointer or ciphertext. */
export async function requireUnfiltered(repository: Repository, { commit, planFile }: Project): Promise<void> {
  const paths = [planFile, NOTES_FILE, BRIEF_FILE].map((path) => repository.toRoot(path));
  const filters = await filtersOn(repository.whole, commit, paths);
  if (filters.size === 0) return;
  const lines = Array.from(filters.keys(), (path) => `/${path} !filter`);
  throw new UserError(
    `Pawl has to read ${listed([...filters.keys()])} as git stores it, and the filter ${[...filters.values()][0]} is in the way.`,
    `Add this to the end of .gitattributes, and commit it after \`git add --renormalize .\`:\n${lines.join('\n')}`,
  );
}

/** What sessions on this machine need: programs, keys and a browser. Returns who pays for each agent. */
export async function requireAgents({ settings, env }: ProjectFolder, project?: Project): Promise<string[]> {
  const billing = describeAgents(settings, env, (agent) => payerOf(agent, env));
  proxySettings(env);
  if (!project || mayOpenPages(project)) await requireChromium(env);
  return billing;
}
