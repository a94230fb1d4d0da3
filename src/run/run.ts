import { billingOf } from '../agents/credentials.ts';
import { UserError } from '../errors.ts';
import { PLAN } from '../journal/chores.ts';
import { JOURNAL_FORMAT, type Outcome } from '../journal/events.ts';
import { Journal } from '../journal/journal.ts';
import type { State } from '../journal/state.ts';
import { Notifier } from '../notify/notifier.ts';
import { version } from '../package.ts';
import { PLAN_FILES } from '../project/layout.ts';
import { loadProject } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import type { Edit } from '../repo/commit.ts';
import { Repository } from '../repo/repository.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import { requireChromium, requireGit, requireSandbox } from '../sandbox/requirements.ts';
import { agentsInUse, budgetOf } from '../settings/agents.ts';
import { statusOf, type Status } from '../status/status.ts';
import { withRememberedPlan } from '../status/read.ts';
import { sameWords } from './candidate.ts';
import { Context } from './context.ts';
import { coordinate } from './coordinator.ts';
import { Head } from './head.ts';
import type { RunOptions } from './options.ts';
import { closingMessage, EXIT_STATUS, explain } from './outcome.ts';
import { needsBrowser, noBrief, readBrief, requireCommitted, requireOneBrief, seedsOf } from './preflight.ts';
import { openSite, type Site } from './site.ts';

/** Long enough for `pawl status` to let go of the lock, or for a killed run's last call to git to end. */
const LOCK_PATIENCE_MS = 1500;

export interface RunResult {
  outcome: Outcome;
  /** What the CLI exits with: 0 done, 1 work remains, 2 you must fix something first, 130 interrupted. */
  exitStatus: number;
  /** Why it stopped, and what to type next. */
  message: string;
  status: Status;
}

/**
 * Plans the project if it has no plan, and builds until it is done or has to stop. What is wrong before it starts is
 * thrown as a UserError, with nothing changed. From the `run-started` event on, it resolves with the outcome.
 */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const {
    brief: _text,
    briefFile: _file,
    planOnly,
    sandbox = true,
    signal,
    queue,
    remote,
    onEvent,
    ...project
  } = options;
  if (Boolean(queue) !== Boolean(remote))
    throw new UserError('--queue and --remote go together.', 'Type: pawl run --queue redis://HOST --remote GIT_URL');
  const site = await openSite(project);
  const { directory, env } = site;
  const unborn = !(await site.repository?.resolve('HEAD'));
  const seeds = unborn ? await seedsOf(site, options) : [];
  const brief = readBrief(site, options);
  requireGit(env);
  if (sandbox && !queue) requireSandbox(env);
  if (!site.repository) await checkReadiness(site, !queue, brief);

  const repository = site.repository ?? (await Repository.create(directory, env));
  const journal = await Journal.open(repository.pawlFolder, LOCK_PATIENCE_MS);
  if (!journal)
    throw new UserError(
      `Pawl is already running in ${directory}.`,
      'To watch it, type: pawl status   To end it, type: pawl stop',
    );
  try {
    const settings = withRememberedPlan(site, journal.state);
    const head = new Head(repository, settings, journal);
    await head.recover();
    const tip = await repository.resolve('HEAD');
    const known = tip === undefined ? undefined : await loadProject(repository, tip, settings);
    if (known) await requireCommitted({ ...site, settings }, repository, known);
    await checkReadiness(site, !queue, brief, known, journal.state);

    const notifier = new Notifier(settings.notify, {
      directory,
      env,
      warn: (text) => journal.record({ type: 'notice', text }),
    });
    journal.onEvent = (event) => (onEvent?.(event), notifier.tell(event));
    const runner = await (queue && remote
      ? (await import('../runners/queue/runner.ts')).openQueueRunner({ repository, queue, remote, env })
      : LocalRunner.open({ repository, settings, sandbox, env }));
    try {
      const rules = { ...settings, budget: budgetOf(settings), planOnly: Boolean(planOnly) };
      const billing = queue
        ? ["billed to each worker's own key"]
        : agentsInUse(settings).map((agent) => billingOf(agent, env));
      const context = new Context({ repository, settings, rules, journal, runner, head });
      return await build(context, { brief, seeds, known, billing, sandbox, signal });
    } finally {
      await Promise.all([runner.close(), notifier.finish()]);
    }
  } finally {
    journal.close();
  }
}

async function checkReadiness(
  site: Site,
  local: boolean,
  brief?: string,
  project?: Project,
  state?: State,
): Promise<void> {
  const { settings, env, directory } = site;
  if (!project?.plan) {
    if (brief) requireOneBrief(site, brief, project);
    else if (!state?.tasks.has(PLAN)) throw noBrief(directory);
  }
  budgetOf(settings);
  if (!local) return;
  for (const agent of agentsInUse(settings)) billingOf(agent, env);
  if (needsBrowser(project)) await requireChromium(env);
}

interface Start extends Pick<RunOptions, 'brief' | 'sandbox' | 'signal'> {
  seeds: Edit[];
  /** The project at HEAD, if there is a HEAD. */
  known?: Project;
  billing: string[];
}

async function build(
  context: Context,
  { brief, seeds, known, billing, sandbox = true, signal }: Start,
): Promise<RunResult> {
  const { settings, rules, head, state } = context;
  const { jobs, attempts, budget, maxIterations } = rules;
  context.record({
    type: 'run-started',
    format: JOURNAL_FORMAT,
    version: version(),
    planFile: known?.planFile ?? settings.plan ?? PLAN_FILES[0],
    billing,
    sandbox,
    limits: {
      jobs,
      attempts,
      budget,
      maxIterations,
      sessionTimeout: settings.sessionTimeout,
      trustClaims: rules.trustClaims,
    },
  });
  context.runner.watchWorkers?.((workers) => context.record({ type: 'workers', ...workers }));
  await head.open(seeds, known);
  if (brief && !head.project.plan && !isSameBrief(state.tasks.get(PLAN)?.request, brief)) {
    context.record({ type: 'requested', task: PLAN, text: brief });
  } else if (brief && head.project.plan && !sameWords(head.project.brief ?? '', brief)) {
    context.record({
      type: 'notice',
      text: 'The project has a plan already, so this brief is not used. To add to the plan, type: pawl add "…"',
    });
  }

  const interrupt = (): void => context.halt('interrupted');
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  const ending = await coordinate(context).then(
    (outcome) => ({ outcome, error: undefined }),
    (error: unknown) => ({ outcome: 'needs-you' as const, error }),
  );
  signal?.removeEventListener('abort', interrupt);

  const status = statusOf(head.project, state, { live: false, trustClaims: rules.trustClaims });
  const outcome = ending.outcome === 'blocked' && !head.project.plan ? 'needs-you' : ending.outcome;
  const message = ending.error ? explain(ending.error) : closingMessage(ending.outcome, status, state);
  try {
    context.record({ type: 'run-ended', outcome, message });
  } catch (error) {
    throw new UserError(ending.error ? message : explain(error));
  }
  return { outcome, exitStatus: EXIT_STATUS[outcome], message, status };
}

function isSameBrief(earlier: string | undefined, brief: string): boolean {
  return earlier !== undefined && sameWords(earlier, brief) && sameWords(brief, earlier);
}
