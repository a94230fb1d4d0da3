import { hash } from 'node:crypto';
import type { Context } from '../engine/context.ts';
import { coordinate } from '../engine/coordinator.ts';
import { PLAN } from '../model/chores.ts';
import { JOURNAL_FORMAT, type Outcome } from '../model/events.ts';
import { version } from '../package.ts';
import type { Project } from '../project/project.ts';
import { PLAN_FILES } from '../protocol/layout.ts';
import type { Edit } from '../repo/commit.ts';
import { agentsInUse } from '../settings/agents.ts';
import { stepsFor } from '../steps/steps.ts';
import { UserError } from '../system/errors.ts';
import { holdsParagraphs } from '../system/text.ts';
import { closingMessage, EXIT_STATUS, explain } from './closing-message.ts';
import type { RunOptions } from './options.ts';
import { statusOf, type Status } from './status.ts';

export interface RunResult {
  outcome: Outcome;
  /** What the CLI exits with: 0 done, 1 work remains, 2 you must fix something first, 130 interrupted. */
  exitStatus: number;
  /** Why it stopped, and what to type next. */
  message: string;
  status: Status;
}

interface Start extends Pick<RunOptions, 'brief' | 'signal'> {
  sandbox: boolean;
  seeds: Edit[];
  /** The project at HEAD, if there is a HEAD. */
  known?: Project;
  billing: string[];
}

/** A run from its first event to its last. */
export async function build(
  context: Context,
  { brief, seeds, known, billing, sandbox, signal }: Start,
): Promise<RunResult> {
  const { settings, rules, head, state } = context;
  const { jobs, attempts, budget, maxIterations } = rules;
  context.record({
    type: 'run-started',
    format: JOURNAL_FORMAT,
    version: version(),
    planFile: known?.planFile ?? settings.plan ?? PLAN_FILES[0],
    branch: context.repository.branch,
    billing,
    agents: hash('sha256', JSON.stringify(agentsInUse(settings))).slice(0, 12),
    sandbox,
    limits: {
      jobs,
      attempts,
      budget,
      maxIterations,
      sessionTimeout: settings.sessionTimeout,
      trustClaims: rules.trustClaims,
      planOnly: rules.planOnly || undefined,
    },
  });
  context.runner.watchWorkers?.((workers) => context.record({ type: 'workers', ...workers }));
  await head.open(seeds, known);
  if (brief) takeBrief(context, brief);

  const interrupt = (): void => context.halt('interrupted');
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  const ending = await coordinate(context, stepsFor(context)).then(
    (outcome) => ({ outcome, error: undefined }),
    (error: unknown) => ({ outcome: 'needs-you' as const, error }),
  );
  signal?.removeEventListener('abort', interrupt);

  const status = { ...statusOf(head.project, state, { live: false, ...rules }), killedAt: undefined };
  const outcome = ending.outcome === 'blocked' && !head.project.plan ? 'needs-you' : ending.outcome;
  const message = ending.error ? explain(ending.error) : closingMessage(ending.outcome, status, state);
  try {
    context.record({ type: 'run-ended', outcome, message });
  } catch (error) {
    throw new UserError(ending.error ? message : explain(error));
  }
  return { outcome, exitStatus: EXIT_STATUS[outcome], message, status };
}

function takeBrief(context: Context, brief: string): void {
  const { head, state } = context;
  const isSame = (other = ''): boolean => holdsParagraphs(other, brief) && holdsParagraphs(brief, other);
  if (!head.project.plan) {
    if (!isSame(state.tasks.get(PLAN)?.request)) context.record({ type: 'requested', task: PLAN, text: brief });
  } else if (!holdsParagraphs(head.project.brief ?? '', brief) && !state.briefs.some(isSame)) {
    context.record({ type: 'briefed', text: brief });
  }
}
