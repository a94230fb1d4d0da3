import type { CheckResult, ChecksResult } from '../jobs/job.ts';
import type { EventBody } from '../journal/events.ts';
import { shapeOf } from '../plan/graph.ts';
import type { Project } from '../project/project.ts';
import type { Context } from '../run/context.ts';
import { needOf, standingOf } from '../run/needs.ts';
import { buildBatch, type Batch, type Member } from './batch.ts';
import { afterControl, blame, controlFor, splitBatch, type Red } from './blame.ts';
import { runChecks, type CheckRequest } from './checker.ts';
import { failuresIn, quirksIn, suiteOf } from './suite.ts';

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
    const candidates = ids.map((id) => standingOf(base, state, id)).filter((candidate) => needOf(candidate) === 'gate');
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
    const { members, misfits } = batch;
    const pointless = new AbortController();
    void ahead.held.then((held) => held || pointless.abort());

    // A dispute covers every check that the work breaks, so all of them have to be found.
    const failFast = members.length > 1 || !members[0]?.task.work?.dispute;
    const request = { id: step, commit: tip.commit, checks: suiteOf(tip, context.state, members), failFast };
    const result = members.length > 0 ? await this.#run(step, request, pointless.signal) : undefined;
    if (!(await ahead.held)) return false;

    for (const { id, setback } of misfits) context.record({ type: 'turned-back', step, task: id, setback });
    if (!result) return true;
    if (result.kind === 'unable') context.couldNotRun(result);
    if (result.kind === 'unable' || result.kind === 'interrupted') return false;

    if (result.kind === 'ran') quirksIn(result.results, tip).forEach((event) => context.record(event));
    const red: Red =
      result.kind === 'ran'
        ? { failures: failuresIn(result.results) }
        : { app: [result.detail, ...(result.lacks ?? [])].join('\n') };
    if (result.kind === 'ran' && failuresIn(result.results).length === 0) {
      // The person may have skipped a feature while it was being tested.
      if (members.some(({ id }) => context.state.tasks.get(id)?.skipped ?? !context.state.tasks.has(id))) return false;
      return context.head.advance(
        step,
        base,
        tip,
        members.flatMap((member) => landing(step, member, tip, result.results)),
        context.halted,
      );
    }

    if (members.length > 1) context.record({ type: 'split', step, groups: splitBatch(members, red) });
    else await this.#turnBack(step, members[0]!, base, red);
    return false;
  }

  /** Before a candidate is blamed for what is not its own check, the branch has to pass that check without it. */
  async #turnBack(step: string, member: Member, base: Project, red: Red): Promise<void> {
    const context = this.#context;
    const verdict = blame(step, member, base, red);
    const checks = controlFor(verdict, member, base);
    if (!checks) return context.record(verdict);

    const control = await this.#run(step, { id: `${step}-control`, commit: base.commit, checks, failFast: true });
    if (control.kind === 'unable') return context.couldNotRun(control);
    if (control.kind === 'interrupted') return;

    for (const event of afterControl(step, verdict, base, control)) context.record(event);
  }

  #run(
    step: string,
    request: Omit<CheckRequest, 'branch' | 'expect'>,
    ...signals: AbortSignal[]
  ): Promise<ChecksResult> {
    const { runner, settings, head } = this.#context;
    const watcher = this.#context.watch(step, request.checks.length);
    const signal = AbortSignal.any([watcher.signal, ...signals]);
    return runChecks(
      runner,
      settings,
      { ...request, branch: head.project.commit, expect: 'pass' },
      { ...watcher, signal },
    );
  }
}

function landing(
  step: string,
  { id, title, commit, check, added }: Member,
  tip: Project,
  results: CheckResult[],
): EventBody[] {
  const { evidence = [], judged = [] } = results.find(({ file }) => file === check) ?? {};
  const landed: EventBody = { type: 'landed', step, task: id, title, commit, tip: tip.commit, evidence, judged };
  const { features } = tip.plan!;
  return added > 0 ? [landed, { type: 'planned', added, total: features.length, ...shapeOf(features) }] : [landed];
}
