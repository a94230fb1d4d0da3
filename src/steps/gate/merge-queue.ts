import { runChecks, type CheckRequest } from '../../engine/checker.ts';
import type { Context } from '../../engine/context.ts';
import type { EventBody } from '../../model/events.ts';
import { quirksIn, suiteOf } from '../../model/suite.ts';
import { afterControl, afterGate } from '../../model/task/blame.ts';
import { needOf } from '../../model/task/next.ts';
import { resolveTask } from '../../model/task/resolve.ts';
import { shapeOf } from '../../plan/graph.ts';
import type { Project } from '../../project/project.ts';
import type { CheckResult, ChecksResult } from '../../protocol/job.ts';
import { buildBatch, type Batch, type BatchMember } from './batch.ts';

/** A batch that is being tested, as the one behind it sees it. */
interface InLine {
  /** What the branch will be if it passes. */
  tip: Promise<Project>;
  /** Whether the branch did become that. */
  held: Promise<boolean>;
}

/** The gate. It lands exactly the commit that it tested, in the order in which batches joined. */
export class MergeQueue {
  readonly #context: Context;
  #last?: InLine;

  constructor(context: Context) {
    this.#context = context;
  }

  async test(step: string, ids: string[]): Promise<void> {
    const { project } = this.#context.head;
    const ahead = this.#last ?? { tip: Promise.resolve(project), held: Promise.resolve(true) };
    const built = this.#build(ahead, ids);
    const verdict = built.then((parts) => this.#judge(step, ahead, parts));
    const own: InLine = {
      tip: built.then(
        ({ tip }) => tip,
        () => project,
      ),
      held: verdict.catch(() => false),
    };
    this.#last = own;
    try {
      await verdict;
    } finally {
      if (this.#last === own) this.#last = undefined;
    }
  }

  async #build(ahead: InLine, ids: string[]): Promise<{ base: Project; batch: Batch; tip: Project }> {
    const { repository, state, head } = this.#context;
    const base = await ahead.tip;
    const candidates = ids
      .map((id) => resolveTask(base, state, id))
      .filter((candidate) => needOf(candidate) === 'gate');
    const batch = await buildBatch(repository, base, candidates);
    return { base, batch, tip: batch.members.length > 0 ? await head.load(batch.tip, base) : base };
  }

  /** Resolves to whether the branch is now at `tip`. A verdict counts only if the batch ahead has landed. */
  async #judge(
    step: string,
    ahead: InLine,
    { base, batch, tip }: { base: Project; batch: Batch; tip: Project },
  ): Promise<boolean> {
    const context = this.#context;
    const { members, unmergeable } = batch;
    const pointless = new AbortController();
    void ahead.held.then((held) => held || pointless.abort());

    // A dispute covers every check that the work breaks, so all of them have to be found.
    const failFast = members.length > 1 || !members[0]?.task.work?.dispute;
    const request = { id: step, commit: tip.commit, checks: suiteOf(tip, context.state, members), failFast };
    const result = members.length > 0 ? await this.#run(step, request, pointless.signal) : undefined;
    if (!(await ahead.held)) return false;

    for (const { id, setback } of unmergeable) context.record({ type: 'turned-back', step, task: id, setback });
    if (!result) return true;
    if (result.kind === 'unable') context.couldNotRun(result);
    if (result.kind === 'unable' || result.kind === 'interrupted') return false;

    if (result.kind === 'ran') context.record(...quirksIn(result.results, tip));
    const decision = afterGate(step, context.state, base, members, result);
    if (decision.kind === 'land') {
      const results = result.kind === 'ran' ? result.results : [];
      const landings = members.flatMap((member) => landing(step, member, tip, results));
      return context.head.advance(step, base, tip, landings, context.halted);
    }
    if (decision.kind === 'record') context.record(...decision.events);
    else {
      const { checks, blamed } = decision;
      const control = await context.check(step, { id: `${step}-control`, commit: base.commit, checks, failFast: true });
      if (control) context.record(...afterControl(step, blamed, base, control));
    }
    return false;
  }

  #run(step: string, request: CheckRequest, pointless: AbortSignal): Promise<ChecksResult> {
    const { runner, settings, head } = this.#context;
    const { emit, signal } = this.#context.watch(step, request.checks.length);
    const watcher = { emit, signal: AbortSignal.any([signal, pointless]) };
    return runChecks(runner, settings, { ...request, branch: head.project.commit }, watcher);
  }
}

function landing(
  step: string,
  { id, title, commit, check, added }: BatchMember,
  tip: Project,
  results: CheckResult[],
): EventBody[] {
  const { evidence = [], judged = [] } = results.find(({ file }) => file === check) ?? {};
  const landed: EventBody = { type: 'landed', step, task: id, title, commit, tip: tip.commit, evidence, judged };
  const { features } = tip.plan!;
  return added > 0 ? [landed, { type: 'planned', added, total: features.length, ...shapeOf(features) }] : [landed];
}
