import { labelOf } from '../agents/catalogue.ts';
import { withModel } from '../agents/models.ts';
import { UserError } from '../errors.ts';
import { jobBasics } from '../gate/checker.ts';
import { budgetUsedBy } from '../jobs/budget.ts';
import type { Role, SessionJob, SessionResult } from '../jobs/job.ts';
import { nameOf } from '../journal/chores.ts';
import type { SessionStart, Work } from '../journal/events.ts';
import { sideOf } from '../journal/task.ts';
import { PROMPTS_FOLDER, refNameOf } from '../project/layout.ts';
import { featureOfCheck, mayOpenPages } from '../project/project.ts';
import { trailersFor } from '../project/proofs.ts';
import { writeCommit } from '../repo/commit.ts';
import { promptFor } from '../roles/briefing.ts';
import { agentFor } from '../settings/agents.ts';
import { gistOf } from '../text.ts';
import { LARGEST_BRIEF } from './brief.ts';
import { builderOutcome } from './builder-outcome.ts';
import { briefEdits, rebase } from './candidate.ts';
import type { Context } from './context.ts';
import { standingOf, type Standing } from './needs.ts';
import { sessionTree } from './session-tree.ts';
import { testerOutcome } from './tester-outcome.ts';

const MOST_NAMED = 50;
const LARGEST_PROMPT = LARGEST_BRIEF + 100_000;

/** One session: lay out its workspace, brief it, let it run, and take from its tree what its role may change. */
export async function holdSession(context: Context, step: string, id: string, role: Role): Promise<void> {
  const { repository, settings, rules, state } = context;
  const { project } = context.head;
  const standing = standingOf(project, state, id);
  const { task, feature } = standing;
  const lastAttempt = role === 'coder' && task.attempts > 0 && task.attempts === rules.attempts - 1;
  const agent = withModel(agentFor(settings, role, lastAttempt), context.env);

  const work = startingWork(standing, role, lastAttempt);
  const session: SessionStart = {
    task: id,
    role,
    attempt: (role === 'tester' ? task.misses : task.attempts) + 1,
    agent: labelOf(agent),
    metered: agent.provider !== undefined,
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
    prompt: await promptFor({
      repository,
      project,
      state,
      standing,
      session,
      work,
      attempts: rules.attempts,
      allowHosts: settings.allowHosts,
    }),
    mentioned: task.setback?.saved ?? task.leftOut.builder?.saved,
    agent,
    planFile: project.planFile,
    needsBrowser: mayOpenPages(project),
    unlessPasses: role === 'coder' && !task.work ? project.checks.get(id) : undefined,
    ref: session.ref,
    ignored: await repository.personalRules('ignore'),
    allowCommit: settings.allowCommit,
    budget: rules.budget && rules.budget - budgetUsedBy({ usd: state.run.spent, tokens: state.run.tokens }),
    sessionTimeout: settings.sessionTimeout,
    idleTimeout: settings.idleTimeout,
  };
  if (Buffer.byteLength(job.prompt) > LARGEST_PROMPT) {
    throw new UserError(
      `The ${role}'s prompt for ${nameOf(id)} is larger than ${LARGEST_PROMPT / 1000} KB, and would leave it no room to work.`,
      `Move the bulk of its text, or of ${PROMPTS_FOLDER}/${role}.md, into files that it can read, and commit.`,
    );
  }
  const result = await context.runner.run(job, context.watch(step));
  await conclude(context, step, session, result, standing);

  const { ending } = result;
  if (ending.kind === 'limit') context.waitFor('model', gistOf(ending.detail), ending.until);
  if (ending.kind === 'unable') context.couldNotRun(ending);
  if (ending.kind === 'refused') {
    throw new UserError(
      `The ${agent.name} agent was refused, and waiting would not help.\n${ending.detail}`,
      'No attempt was charged. Run the same command again when that is put right.',
    );
  }
}

/** Records what comes of a session that has ended. */
export async function conclude(
  context: Context,
  step: string,
  session: SessionStart,
  result: SessionResult,
  standing: Standing,
): Promise<void> {
  const tree = await sessionTree(context.repository, session);
  const outcome = session.role === 'tester' ? testerOutcome : builderOutcome;
  const { event, dropped = [] } = await outcome(context, { step, session, result, standing, ...tree });
  const files = [...tree.leftOut, ...dropped];
  // An empty list says that what an earlier session was told no longer holds.
  const outdates = event.type !== 'paused' && standing.task.leftOut[sideOf(session.role)];
  if (files.length > 0 || outdates)
    context.record({
      type: 'left-out',
      step,
      saved: tree.saved,
      files: files.slice(0, MOST_NAMED),
      total: files.length,
    });
  context.record(event);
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
    message: `Work in progress, not yet landed\n\n${trailersFor(standing.id, {})}`,
    parents: [base],
    tree,
    edits,
  });
  return { base, commit, conflicts: [...new Set([...conflicts, ...(work?.conflicts ?? [])])] };
}
