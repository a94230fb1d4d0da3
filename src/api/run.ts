import { Context } from '../engine/context.ts';
import { Head } from '../engine/head.ts';
import { Journal } from '../journal/journal.ts';
import { loadProject } from '../project/load.ts';
import { requireGit } from '../repo/git-version.ts';
import { withoutHooks } from '../repo/hooks.ts';
import { startOnBranch } from '../repo/named-branch.ts';
import { Repository } from '../repo/repository.ts';
import { requireSigning } from '../repo/signing.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import { requireSandbox } from '../sandbox/requirements.ts';
import { budgetOf, describeAgents, usesAttachedAgent } from '../settings/agents.ts';
import { UserError } from '../system/errors.ts';
import { hasPlanFile, isBriefGiven, readBrief, requireBrief } from './brief.ts';
import { build, type RunResult } from './build.ts';
import type { ListenerClass, RunOptions } from './options.ts';
import { requireAgents, requireCommitted, requireOwnFolder, requireUnfiltered, seedsOf } from './preflight.ts';
import { openProjectFolder } from './project-folder.ts';
import { withRememberedPlan } from './snapshot.ts';

/** Long enough for `pawl status` to let go of the lock, or for a killed run's last call to git to end. */
const LOCK_PATIENCE_MS = 1500;

/** The library's `run`. `Notifier` is a view, so the caller hands it in. */
export async function runProject(options: RunOptions, Notifier: ListenerClass): Promise<RunResult> {
  const {
    brief: _text,
    briefFile: _file,
    issue: _issue,
    planOnly,
    sandbox = true,
    signal,
    queue,
    remote,
    onEvent,
    ...rest
  } = options;
  if (Boolean(queue) !== Boolean(remote))
    throw new UserError('--queue and --remote go together.', 'Type: pawl run --queue redis://HOST --remote GIT_URL');
  const folder = await openProjectFolder(
    rest,
    (directory, settings) => isBriefGiven(options) || hasPlanFile(directory, settings),
  );
  const { directory, env } = folder;
  const budget = budgetOf(folder.settings);
  if (queue && usesAttachedAgent(folder.settings))
    throw new UserError(
      'An attached agent edits its workspace on this machine, and --queue would put that on another.',
      'Leave out --queue, or choose another agent.',
    );
  requireGit(env);
  requireOwnFolder(folder);
  const seeds = (await folder.repository?.resolve('HEAD')) ? [] : await seedsOf(folder, options);
  const brief = await readBrief(folder, options);
  if (sandbox && !queue) requireSandbox(env);
  if (!folder.repository) {
    requireBrief(folder, brief);
    if (!queue) await requireAgents(folder);
  }

  const repository = folder.repository ?? (await Repository.create(directory, env));
  const journal = await Journal.open(repository.pawlFolder, LOCK_PATIENCE_MS);
  if (!journal)
    throw new UserError(
      `Pawl is already running in ${directory}.`,
      'To watch it, type: pawl status   To end it, type: pawl stop',
    );
  try {
    const settings = withRememberedPlan(folder, journal.state);
    const head = new Head(repository, settings, journal);
    await head.recover(signal);
    const tip = await repository.tip();
    const known = tip === undefined ? undefined : await loadProject(repository, tip, settings);
    const isCheckout = !repository.branch || repository.branch === (await repository.checkedOut());
    if (known && isCheckout) await requireCommitted({ ...folder, settings }, repository, known);
    if (known) await requireUnfiltered(repository, known);
    requireBrief(folder, brief, known, journal.state);
    await requireSigning(repository);
    const billing = queue
      ? describeAgents(settings, env, () => "billed to each worker's own key")
      : await requireAgents(folder, known);

    const warn = (text: string): void => journal.record({ type: 'notice', text });
    const notifier = new Notifier(settings.notify, { directory, env: await withoutHooks(repository, env), warn });
    journal.onEvent = (event) => (onEvent?.(event), notifier.tell(event));
    const runner = await (queue && remote
      ? (await import('../runners/queue/runner.ts')).openQueueRunner({ repository, queue, remote, env })
      : LocalRunner.open({ repository, settings, sandbox, env }));
    try {
      await startOnBranch(repository);
      const rules = { ...settings, budget, planOnly: Boolean(planOnly) };
      const context = new Context({ repository, settings, rules, journal, runner, head, env });
      return await build(context, { brief, seeds, known, billing, sandbox, signal });
    } finally {
      await Promise.all([runner.close(), notifier.finish()]);
    }
  } finally {
    journal.close();
  }
}
