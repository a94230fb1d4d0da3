import { jobBasics } from '../../engine/checker.ts';
import type { Context } from '../../engine/context.ts';
import { aheadFor } from '../../model/ahead.ts';
import { nameOf } from '../../model/chores.ts';
import type { SessionStart } from '../../model/events.ts';
import { isWaiting, waitKindOf } from '../../model/state.ts';
import type { EndedSession } from '../../model/task/ending.ts';
import { dutyOf, isLastAttempt, startingWork } from '../../model/task/next.ts';
import type { Work } from '../../model/task/parts.ts';
import { resolveTask, wordingOf, type ResolvedTask } from '../../model/task/resolve.ts';
import { sideOf } from '../../model/task/task.ts';
import { mayOpenPages, type Project } from '../../project/project.ts';
import { trailersFor } from '../../project/trailers.ts';
import { labelOf } from '../../protocol/agents.ts';
import { budgetUsedBy } from '../../protocol/budget.ts';
import type { Role, SessionJob } from '../../protocol/job.ts';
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
export async function runSession(context: Context, step: string, tasks: string[], role: Role): Promise<void> {
  const [id = '', ...others] = tasks;
  const { repository, settings, rules, state, head } = context;
  const ahead = aheadFor({ project: head.project, state, rules, ahead: context.ahead }, id);
  const { project } = ahead ?? head;
  const resolved = resolveTask(project, state, id);
  const { task, feature } = resolved;
  const lastAttempt = isLastAttempt(resolved, role, rules.attempts);
  const fallback = isWaiting(state, 'model', Date.now()) || undefined;
  const agent = withModel(
    agentFor(settings, role, fallback ? 'fallback' : lastAttempt ? 'lastAttempt' : undefined),
    context.env,
  );
  const also = others.map((other) => resolveTask(project, state, other));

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
    fallback,
    also: also.length > 0 ? also.map((one) => ({ task: one.id, wording: wordingOf(one.feature!) })) : undefined,
    resumed: work !== undefined,
    standsOn: ahead?.tasks,
    ...(await layOut(repository, project, resolved, role, work)),
  };
  // What it stands on may have landed while its workspace was laid out.
  if (head.project.commit === session.base) session.standsOn = undefined;
  context.record({ type: 'session-started', step, session });
  const watcher = context.watch(step);

  const job: SessionJob = {
    ...jobBasics(context, step, session.commit),
    kind: 'session',
    role,
    feature: feature?.id,
    attempt: session.attempt,
    ...(role === 'tester'
      ? await assignmentOf(repository, project, [resolved, ...also], session)
      : { variables: {}, subjects: [] }),
    prompt: await promptFor({
      repository,
      project,
      state,
      resolved,
      also,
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
    handOverAt: settings.handOverAt,
    sessionTimeout: settings.sessionTimeout,
    idleTimeout: settings.idleTimeout,
  };
  if (Buffer.byteLength(job.prompt) > LARGEST_PROMPT) {
    throw new UserError(
      `The ${role}'s prompt for ${nameOf(id)} is larger than ${LARGEST_PROMPT / 1000} KB, and would leave it no room to work.`,
      `Move the bulk of its text, or of ${PROMPTS_FOLDER}/${role}.md, into files that it can read, and commit.`,
    );
  }
  const result = await context.runner.run(job, watcher);
  await conclude(context, { step, session, result, resolved, also, project: ahead?.project ?? head.project });

  const { ending } = result;
  if (ending.kind === 'limit') context.waitFor(waitKindOf(session), gistOf(ending.detail), ending.until);
  if (ending.kind === 'unable') context.couldNotRun(ending);
  if (ending.kind === 'refused') {
    throw new UserError(
      `The ${agent.name} agent was refused, and waiting would not help.\n${ending.detail}`,
      'No attempt was charged. Run the same command again when that is put right.',
    );
  }
}

/** Records what comes of a session that has ended. */
export async function conclude(context: Context, ended: EndedSession): Promise<void> {
  const { step, session, resolved } = ended;
  const tree = await sessionTree(context.repository, session);
  const inspect = session.role === 'tester' ? inspectTester : inspectBuilder;
  const { events, dropped = [] } = await inspect(context, ended, tree);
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
  repository: Repository,
  project: Project,
  resolved: ResolvedTask,
  role: Role,
  work?: Work,
): Promise<Pick<SessionStart, 'base' | 'commit' | 'conflicts'>> {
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
