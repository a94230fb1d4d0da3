import { labelOf } from '../agents/catalogue.ts';
import { UserError } from '../errors.ts';
import { jobBasics } from '../gate/checker.ts';
import type { Role, SessionJob, SessionResult } from '../jobs/job.ts';
import type { SessionStart, Work } from '../journal/events.ts';
import { refNameOf } from '../project/layout.ts';
import { featureOfCheck } from '../project/project.ts';
import { writeCommit } from '../repo/commit.ts';
import { promptFor } from '../roles/briefing.ts';
import { agentFor } from '../settings/agents.ts';
import { gistOf } from '../text.ts';
import { builderOutcome } from './builder-outcome.ts';
import { briefEdits, rebase } from './candidate.ts';
import type { Context } from './context.ts';
import { standingOf, type Standing } from './needs.ts';
import { testerOutcome } from './tester-outcome.ts';

/** One session: lay out its workspace, brief it, let it run, and take from its tree what its role may change. */
export async function holdSession(context: Context, step: string, id: string, role: Role): Promise<void> {
  const { repository, settings, rules, state } = context;
  const { project } = context.head;
  const standing = standingOf(project, state, id);
  const { task, feature } = standing;
  const lastAttempt = role === 'coder' && task.attempts > 0 && task.attempts === rules.attempts - 1;
  const agent = agentFor(settings, role, lastAttempt);

  const work = startingWork(standing, role, lastAttempt);
  const session: SessionStart = {
    task: id,
    role,
    attempt: (role === 'tester' ? task.misses : task.attempts) + 1,
    agent: labelOf(agent),
    ref: `refs/pawl/attempts/${refNameOf(id)}/${step}`,
    resumed: work !== undefined,
    ...(await layOut(context, standing, role, work)),
  };
  context.record({ type: 'session-started', step, session });

  const disputed = task.next === 'dispute' ? task.dispute!.checks : [];
  const job: SessionJob = {
    ...jobBasics(settings, step, session.commit),
    kind: 'session',
    role,
    feature: feature?.id,
    attempt: session.attempt,
    disputed: disputed.map((check) => featureOfCheck(project, check) ?? id),
    prompt: await promptFor({ repository, project, state, standing, session, work, attempts: rules.attempts }),
    mentioned: task.setback?.saved,
    agent,
    planFile: project.planFile,
    unlessPasses: role === 'coder' && !task.work ? project.checks.get(id) : undefined,
    ref: session.ref,
    budget: rules.budget && rules.budget - state.run.spent,
    sessionTimeout: settings.sessionTimeout,
    idleTimeout: settings.idleTimeout,
  };
  const result = await context.runner.run(job, context.watch(step));
  await conclude(context, step, session, result, standing);

  const { ending } = result;
  if (ending.kind === 'limit') context.waitFor('model', gistOf(ending.detail), ending.until);
  if (ending.kind === 'unable') context.couldNotRun(ending);
  if (ending.kind === 'refused') {
    throw new UserError(
      `The ${agent.name} agent was refused: its credentials, credit or model are wrong.\n${ending.detail}`,
      'No attempt was charged. Run the same command again when that is put right.',
    );
  }
}

/** Records the sessions that a killed run left open as interrupted, with the work that they had done by then. */
export async function salvageSessions(context: Context): Promise<void> {
  await context.runner.salvage();
  for (const [step, { session, concluded }] of context.state.steps) {
    if (session && !concluded) {
      const standing = standingOf(context.head.project, context.state, session.task);
      await conclude(context, step, session, { ending: { kind: 'interrupted' } }, standing);
    }
    context.record({ type: 'step-ended', step });
  }
}

async function conclude(
  context: Context,
  step: string,
  session: SessionStart,
  result: SessionResult,
  standing: Standing,
): Promise<void> {
  const saved = (await context.repository.resolve(session.ref)) ?? session.commit;
  const outcome = session.role === 'tester' ? testerOutcome : builderOutcome;
  context.record(await outcome(context, { step, session, result, standing, saved }));
}

/** The last attempt starts clean, since the same work has by then failed the gate more than once. */
function startingWork({ task, claimed }: Standing, role: Role, lastAttempt: boolean): Work | undefined {
  if (role === 'tester') return claimed ? undefined : task.work;
  const failedGate = ['check', 'regression', 'project-check', 'app', 'dispute-lost'].includes(
    task.setback?.reason ?? '',
  );
  return lastAttempt && failedGate && !task.work?.resumable ? undefined : task.work;
}

async function layOut(
  context: Context,
  standing: Standing,
  role: Role,
  work?: Work,
): Promise<Pick<SessionStart, 'base' | 'commit' | 'conflicts'>> {
  const { repository } = context;
  const { project } = context.head;
  let base = project.commit;
  let merged = await rebase(repository, work, base);
  if (role === 'tester' && merged.conflicts.length > 0) merged = await rebase(repository, work, (base = work!.base));

  const checks = work || role === 'tester' ? standing.checkFiles : (standing.draft?.files ?? []);
  const plan = work?.plan ? [{ path: project.planFile, blob: work.plan }] : [];
  const edits = [...merged.edits, ...checks, ...plan, ...briefEdits(project, standing)];
  const { tree, conflicts } = merged;
  if (!tree && edits.length === 0) return { base, commit: base, conflicts };
  const commit = await writeCommit(repository, {
    message: 'Work in progress, not yet landed',
    parents: [base],
    tree,
    edits,
  });
  return { base, commit, conflicts: [...new Set([...conflicts, ...(work?.conflicts ?? [])])] };
}
