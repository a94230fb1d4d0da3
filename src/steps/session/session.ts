import { jobBasics } from '../../engine/checker.ts';
import type { Context } from '../../engine/context.ts';
import { nameOf } from '../../model/chores.ts';
import type { SessionStart } from '../../model/events.ts';
import { dutyOf, isLastAttempt, startingWork } from '../../model/task/next.ts';
import type { Work } from '../../model/task/parts.ts';
import { resolveTask, wordingOf, type ResolvedTask } from '../../model/task/resolve.ts';
import { sideOf } from '../../model/task/task.ts';
import { mayOpenPages } from '../../project/project.ts';
import { trailersFor } from '../../project/trailers.ts';
import { labelOf } from '../../protocol/agents.ts';
import { budgetUsedBy } from '../../protocol/budget.ts';
import type { Role, SessionJob, SessionResult } from '../../protocol/job.ts';
import { isGuide, LARGEST_BRIEF, PROMPTS_FOLDER, refNameOf } from '../../protocol/layout.ts';
import { writeCommit, type Edit } from '../../repo/commit.ts';
import type { Repository } from '../../repo/repository.ts';
import { promptFor } from '../../roles/prompt.ts';
import { definitionOf } from '../../roles/roles.ts';
import { agentFor } from '../../settings/agents.ts';
import { withModel } from '../../settings/models.ts';
import { UserError } from '../../system/errors.ts';
import { gistOf } from '../../system/text.ts';
import { briefEdits, rebase } from '../candidate.ts';
import { inspectBuilder } from './builder.ts';
import { assignmentOf } from './tester-assignment.ts';
import { inspectTester } from './tester.ts';
import { sessionTree } from './tree.ts';

const MOST_NAMED = 50;
const LARGEST_PROMPT = LARGEST_BRIEF + 100_000;

/** One session: lay out its workspace, brief it, let it run, and take from its tree what its role may change. */
export async function runSession(context: Context, step: string, id: string, role: Role): Promise<void> {
  const { repository, settings, rules, state } = context;
  const { project } = context.head;
  const resolved = resolveTask(project, state, id);
  const { task, feature } = resolved;
  const lastAttempt = isLastAttempt(resolved, role, rules.attempts);
  const agent = withModel(agentFor(settings, role, lastAttempt), context.env);

  const work = startingWork(resolved, role, lastAttempt);
  const session: SessionStart = {
    task: id,
    wording: feature && wordingOf(feature),
    role,
    duty: role === 'tester' ? dutyOf(resolved) : undefined,
    attempt: (role === 'tester' ? task.testerFailures : task.attempts) + 1,
    agent: labelOf(agent),
    metered: agent.provider !== undefined,
    ref: `refs/pawl/attempts/${refNameOf(id)}/${step}`,
    resumed: work !== undefined,
    ...(await layOut(context, resolved, role, work)),
  };
  context.record({ type: 'session-started', step, session });

  const job: SessionJob = {
    ...jobBasics(context, step, session.commit),
    kind: 'session',
    role,
    feature: feature?.id,
    attempt: session.attempt,
    ...(role === 'tester'
      ? await assignmentOf(repository, project, resolved, session)
      : { variables: {}, subjects: [] }),
    prompt: await promptFor({
      repository,
      project,
      state,
      resolved,
      session,
      work,
      attempts: rules.attempts,
      allowHosts: settings.allowHosts,
    }),
    tools: definitionOf(role, resolved).tools,
    servers: settings.mcpServers,
    mentioned: task.setback?.saved ?? task.leftOut.builder?.saved,
    agent,
    planFile: project.planFile,
    needsBrowser: mayOpenPages(project),
    unlessPasses: role === 'coder' && !task.work && !task.finding ? project.checks.get(id) : undefined,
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
  await conclude(context, step, session, result, resolved);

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
  resolved: ResolvedTask,
): Promise<void> {
  const tree = await sessionTree(context.repository, session);
  const inspect = session.role === 'tester' ? inspectTester : inspectBuilder;
  const { events, dropped = [] } = await inspect(context, { step, session, result, resolved }, tree);
  const files = [...tree.leftOut, ...dropped];
  // An empty list says that what an earlier session was told no longer holds.
  const outdates = events[0]!.type !== 'paused' && resolved.task.leftOut[sideOf(session.role)];
  if (files.length > 0 || outdates)
    context.record({
      type: 'left-out',
      step,
      saved: tree.saved,
      files: files.slice(0, MOST_NAMED),
      total: files.length,
    });
  context.record(...events);
}

async function layOut(
  context: Context,
  resolved: ResolvedTask,
  role: Role,
  work?: Work,
): Promise<Pick<SessionStart, 'base' | 'commit' | 'conflicts'>> {
  const { repository } = context;
  const { project } = context.head;
  let base = project.commit;
  let merged = await rebase(repository, work, base);
  if (role === 'tester' && merged.conflicts.length > 0) merged = await rebase(repository, work, (base = work!.base));

  const keepsRepairs = work !== undefined || role === 'tester' || resolved.task.secondLook.done.length > 0;
  const checks = keepsRepairs ? resolved.checkFiles : (resolved.draft?.files ?? []);
  const guides = role === 'tester' && work ? await guidesOf(repository, base, work) : [];
  const plan = work?.plan ? [{ path: project.planFile, blob: work.plan }] : [];
  const edits = [...merged.edits, ...checks, ...guides, ...plan, ...briefEdits(project, resolved)];
  const { tree, conflicts } = merged;
  if (!tree && edits.length === 0) return { base, commit: base, conflicts };
  const commit = await writeCommit(repository, {
    message: `Work in progress, not yet landed\n\n${trailersFor(resolved.id)}`,
    parents: [base],
    tree,
    edits,
  });
  return { base, commit, conflicts: [...new Set([...conflicts, ...(work?.conflicts ?? [])])] };
}

/** Agent programs obey these files by themselves, so a tester gets the branch's, and not what the coder made of them. */
async function guidesOf(repository: Repository, base: string, work: Work): Promise<Edit[]> {
  const paths = (await repository.changes(work.base, work.commit)).map(({ path }) => path).filter(isGuide);
  const files = paths.length > 0 ? await repository.files(base, paths) : undefined;
  return paths.map((path) => ({ path, blob: files!.get(path) }));
}
