import type { Context } from '../../engine/context.ts';
import type { EventBody } from '../../model/events.ts';
import { afterGreen, afterStaleProofs, redIn, type Tested } from '../../model/task/blame.ts';
import { needOf } from '../../model/task/next.ts';
import { provenAt } from '../../model/task/proof.ts';
import { resolveTask } from '../../model/task/resolve.ts';
import { shapeOf } from '../../plan/graph.ts';
import type { Project } from '../../project/project.ts';
import type { CheckResult } from '../../protocol/job.ts';
import { resultsOf } from '../../protocol/results.ts';
import { bothOf } from '../../system/promises.ts';
import { checkCandidates, checksForGate } from '../known.ts';
import { findingOn } from '../planning.ts';
import { AheadOffer } from './ahead-offer.ts';
import { buildBatch, requestFor, type Batch, type BatchMember } from './batch.ts';
import { staleMembers } from './comparisons.ts';
import { trySamples } from './project-check.ts';
import { judge } from './verdict.ts';

/** A batch that is being tested, as the one behind it sees it. */
interface InLine {
  /** What the branch will be if it passes. */
  tip: Promise<Project>;
  /** With those before it, its candidates, once each has passed its own check. */
  promising: Promise<string[]>;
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
    const ahead = this.#last ?? {
      tip: Promise.resolve(project),
      promising: Promise.resolve([]),
      held: Promise.resolve(true),
    };
    const built = this.#build(ahead, ids);
    const offer = new AheadOffer(this.#context, ahead.promising);
    const verdict = built.then((parts) => this.#judge(step, ahead, offer, parts));
    const own: InLine = {
      tip: built.then(
        ({ tip }) => tip,
        () => project,
      ),
      promising: offer.promising,
      held: verdict.catch(() => false),
    };
    this.#last = own;
    try {
      await verdict;
    } finally {
      offer.end();
      if (this.#last === own) this.#last = undefined;
    }
  }

  async #build(ahead: InLine, ids: string[]): Promise<{ base: Project; batch: Batch; tip: Project }> {
    const { state, head } = this.#context;
    const base = await ahead.tip;
    const candidates = ids
      .map((id) => resolveTask(base, state, id))
      .filter((candidate) => needOf(candidate) === 'gate');
    const stacked = candidates.length === 1 ? [provenAt(base.commit, candidates[0]!)] : candidates;
    const batch = await buildBatch(this.#context, base, stacked, { mayLand: true });
    return { base, batch, tip: batch.members.length > 0 ? await head.load(batch.tip, base) : base };
  }

  /** Resolves to whether the branch is now at `tip`. A verdict counts only if the batch ahead has landed. */
  async #judge(
    step: string,
    ahead: InLine,
    offer: AheadOffer,
    { base, batch, tip }: { base: Project; batch: Batch; tip: Project },
  ): Promise<boolean> {
    const context = this.#context;
    const { members, unmergeable } = batch;
    const pointless = new AbortController();
    void ahead.held.then((held) => held || (pointless.abort(), offer.end()));

    const tested: Tested = { step, base, tip, members };
    const checks = await checksForGate(context, tested);
    const { works, ...request } = requestFor(tested);
    // What a batch ahead installed is not this one's to trust.
    const trusted = base.commit === context.head.project.commit ? works : undefined;
    const isRed = new AbortController();
    const [result, stale] =
      members.length === 0
        ? []
        : await bothOf(
            checkCandidates(
              context,
              tested,
              { ...request, works: trusted, checks },
              pointless.signal,
              offer.watch(tested, checks),
            ).then((outcome) => ((!outcome || redIn(outcome)) && (isRed.abort(), offer.end()), outcome)),
            staleMembers(context, tested, isRed.signal),
          );
    if (!(await ahead.held)) return false;

    for (const { id, setback } of unmergeable) context.record({ type: 'turned-back', step, task: id, setback });
    if (members.length === 0) return true;
    if (!result) return false;

    const events =
      (await judge(context, tested, checks, result)) ??
      (await trySamples(context, tested)) ??
      (!stale ? [] : stale.length > 0 ? [afterStaleProofs(tested, stale)] : afterGreen(tested, context.state));
    if (events) {
      context.record(...events);
      return false;
    }
    const results = resultsOf(result);
    const landings = members.flatMap((member) => landing(step, member, tip, results));
    return context.head.advance(step, base, tip, landings, context.halted);
  }
}

function landing(step: string, member: BatchMember, tip: Project, results: CheckResult[]): EventBody[] {
  const { id, title, commit, check, trial, planned } = member;
  const { added = [], reopened = [] } = planned ?? {};
  const result = results.find(({ file }) => file === check);
  const evidence = result?.evidence.length ? result.evidence : (trial?.evidence ?? []);
  const { features } = tip.plan!;
  return [
    {
      type: 'landed',
      step,
      task: id,
      title,
      commit,
      tip: tip.commit,
      evidence,
      judged: result?.judged ?? [],
      added: planned?.added,
    },
    ...(added.length > 0
      ? [{ type: 'planned' as const, added: added.length, total: features.length, ...shapeOf(features) }]
      : []),
    ...reopened.map((task) => ({ type: 'reopened' as const, task, setback: findingOn(task, member.task.work!, tip) })),
  ];
}
