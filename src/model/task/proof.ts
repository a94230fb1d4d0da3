/** A tester's work has to be seen to fail: a new check without the feature, a repaired one against a blank app. */
import type { Proof } from '../../project/proofs.ts';
import type { CheckedResult } from '../../protocol/job.ts';
import { excerpt } from '../../system/text.ts';
import type { EventBody } from '../events.ts';
import type { ResolvedTask } from './resolve.ts';

export interface ProofRun {
  checks: string[];
  proof: Proof;
}

/** A check cannot fail on the commit before the work if the feature was already there. */
function proofFor({ task: { work } }: ResolvedTask): Proof {
  return !work || work.commit === work.base || work.alreadyWorks
    ? { against: 'blank' }
    : { against: 'before', commit: work.base };
}

export function lacksProof(resolved: ResolvedTask): boolean {
  const proof = resolved.draft?.proof;
  // A weak proof is made again once there is work for the check to fail without.
  return (
    !proof ||
    (proof.against === 'blank' &&
      proofFor(resolved).against === 'before' &&
      resolved.draft?.provenFor !== resolved.task.work?.commit)
  );
}

export function proofRunFor(resolved: ResolvedTask): ProofRun {
  const { draft, repairs } = resolved;
  return draft && lacksProof(resolved)
    ? { checks: [draft.check], proof: proofFor(resolved) }
    : { checks: repairs!.checks, proof: { against: 'blank' } };
}

/** The event that the run comes to, or the run to make instead. */
export function afterProof(
  step: string,
  resolved: ResolvedTask,
  { checks, proof }: ProofRun,
  result: CheckedResult,
): EventBody | ProofRun {
  const about = { step, task: resolved.id };
  const unusable = (check: string, why: string): EventBody => {
    const summary = `${check} ${why}`;
    return {
      type: 'turned-back',
      ...about,
      setback: { reason: 'no-usable-check', summary, detail: summary, checks: [check] },
    };
  };
  // A failure against an app that is not running would prove nothing.
  if (result.kind === 'app-failed' && proof.against === 'before') return { checks, proof: { against: 'blank' } };
  if (result.kind === 'app-failed') return unusable(checks[0]!, `could not be run: ${result.detail}`);

  const vacuous = result.results.find(({ status }) => status === 'passed');
  const where = proof.against === 'blank' ? 'against a blank app' : 'without the work';
  if (vacuous) return unusable(vacuous.file, `passes ${where}, so it proves nothing.`);
  const isNew = resolved.draft && lacksProof(resolved);
  return {
    type: 'proved',
    ...about,
    proof: isNew ? proof : undefined,
    output: excerpt(result.results[0]!.output, 1500),
  };
}
