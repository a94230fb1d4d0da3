/** Everything that can be found wrong before a run starts, and so before anything is changed or spent. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { billingOf } from '../agents/credentials.ts';
import { messageOf, UserError } from '../errors.ts';
import { PLAN } from '../journal/chores.ts';
import type { State } from '../journal/state.ts';
import { parsePlan } from '../plan/parse.ts';
import { BRIEF_FILE, PROMPTS_FOLDER, SETTINGS_FILE } from '../project/layout.ts';
import { planFilesOf } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import type { Edit } from '../repo/commit.ts';
import { Repository } from '../repo/repository.ts';
import { requireChromium } from '../sandbox/requirements.ts';
import { agentsInUse } from '../settings/agents.ts';
import { listed, shellWord } from '../text.ts';
import { holdsWords } from './candidate.ts';
import type { RunOptions } from './options.ts';
import type { Site } from './site.ts';

/** What a folder may hold and still count as empty. */
const HARMLESS = [BRIEF_FILE, SETTINGS_FILE, PROMPTS_FOLDER, '.git', '.DS_Store'];

/** The brief that was given, or else the folder's own. */
export function readBrief({ directory }: Site, { brief, briefFile }: RunOptions): string | undefined {
  if (brief !== undefined && briefFile !== undefined)
    throw new UserError('There are two briefs.', 'Give the text or --brief FILE, not both.');
  const own = join(directory, BRIEF_FILE);
  const file = briefFile ?? (brief === undefined && existsSync(own) ? own : undefined);
  const text = file === undefined ? brief && `${brief.trim()}\n` : readText(file);
  if (brief === undefined && briefFile === undefined) return text?.trim() ? text : undefined;
  if (text?.trim()) return text;
  throw new UserError(
    `The brief${file ? ` in ${file}` : ''} is empty.`,
    'Say what to build, as in: pawl run "a recipe box with search"',
  );
}

function readText(file: string): string {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new UserError(`The brief cannot be read: ${messageOf(error)}`, 'Check the path after --brief.');
  }
  if (/[\0\uFFFD]/.test(text)) throw new UserError(`${file} is not UTF-8 text.`, 'Save it as plain text in UTF-8.');
  return text;
}

/** For a folder with no commit yet: refuses one that has files of its own, and returns those for the first commit. */
export async function seedsOf(site: Site, { briefFile }: RunOptions): Promise<Edit[]> {
  const { directory, settings, env } = site;
  if (!existsSync(directory)) return [];
  const allowed = [...HARMLESS, ...settings.copy, briefFile && relative(directory, resolve(briefFile))];
  const others = readdirSync(directory).filter((name) => !allowed.includes(name));
  if (others.length > 0) {
    const around = site.repository ? undefined : await Repository.around(directory, env);
    if (around)
      throw new UserError(
        `${directory} is inside a repository, and Pawl works on a whole one.`,
        `Type: pawl run -C ${shellWord(around.root)}`,
      );
    const git = `git -C ${shellWord(directory)}`;
    throw new UserError(
      `${directory} ${site.repository ? 'has no commit' : 'is no git repository'}, and is not empty: it holds ${listed(others, 3)}.`,
      `Choose an empty folder with -C. Or, to build on what is there, type: ${git} init && ${git} add -A && ${git} commit -m Start`,
    );
  }
  const prompts = join(directory, PROMPTS_FOLDER);
  const paths = [
    SETTINGS_FILE,
    ...(existsSync(prompts) ? readdirSync(prompts).map((name) => `${PROMPTS_FOLDER}/${name}`) : []),
  ];
  return paths
    .filter((path) => statSync(join(directory, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => ({ path, text: readFileSync(join(directory, path), 'utf8') }));
}

/** A project without a plan needs a brief, given now or in an earlier run. */
export function requireBrief({ directory }: Site, brief?: string, project?: Project, state?: State): void {
  if (project?.plan || (!brief && state?.tasks.has(PLAN))) return;
  if (!brief) {
    throw new UserError(
      `There is no plan in ${directory}, and no brief to make one from.`,
      `Type: pawl run "what to build"\nOr give --brief FILE, or write ${BRIEF_FILE} there.`,
    );
  }
  // The first landing writes the brief to the folder, and must not be refused after the plan has been paid for.
  const file = join(directory, BRIEF_FILE);
  const onDisk = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  if (onDisk === undefined || (project?.brief === undefined ? onDisk === brief : holdsWords(project.brief, onDisk)))
    return;
  throw new UserError(
    `${file} holds another brief, which is not committed.`,
    'Run again without a brief to use that one, or commit or remove the file.',
  );
}

/** Pawl builds on HEAD. A plan, check or setting that differs from it would not do what the person expects. */
export async function requireCommitted(
  { settings, directory }: Site,
  repository: Repository,
  project?: Project,
): Promise<void> {
  const planFiles = project?.plan ? [project.planFile] : planFilesOf(settings);
  const changed = await repository.uncommitted([...planFiles, settings.checks, SETTINGS_FILE, PROMPTS_FOLDER]);
  const ignored = project?.plan ? [] : planFiles.filter((file) => existsSync(join(directory, file)));
  const files = [...new Set([...changed, ...ignored])].filter(
    (path) => !/(^|\/)(\.DS_Store|\..*\.sw[op]|.*~)$/.test(path),
  );
  if (files.length === 0) return;

  const plan = files.find((path) => planFiles.includes(path) && existsSync(join(directory, path)));
  if (plan) parsePlan(readFileSync(join(directory, plan), 'utf8'), plan);
  const git = `git -C ${shellWord(directory)}`;
  throw new UserError(
    `There are uncommitted changes in ${listed(files)}, and Pawl builds only on what is committed.`,
    `Type: ${git} add -f ${[...new Set(files.map((path) => path.split('/')[0]!))].map(shellWord).join(' ')} && ${git} commit -m "Update the plan"`,
  );
}

/** What sessions on this machine need: programs, keys and a browser. Returns who pays for each agent. */
export async function requireAgents({ settings, env }: Site, project?: Project): Promise<string[]> {
  const billing = agentsInUse(settings).map((agent) => billingOf(agent, env));
  // Only a project whose every feature has a shell check is sure never to open a page.
  const allShell = project?.plan?.features.every(({ id }) => project.checks.get(id)?.endsWith('.sh'));
  if (!allShell) await requireChromium(env);
  return billing;
}
