/** What testers wrote has to pass with the work, and be seen to fail for want of its feature. */
import { numbersOf } from '../../plan/criteria.ts';
import { recordOf, type Project } from '../../project/project.ts';
import type { Proof, ProofRecord } from '../../project/proofs.ts';
import type { CheckedResult, CheckResult } from '../../protocol/job.ts';
import { whyNotRed } from '../../protocol/red.ts';
import { excerpt } from '../../system/text.ts';
import type { EventBody } from '../events.ts';
import type { CheckProof, Seen } from './parts.ts';
import type { ResolvedTask } from './resolve.ts';
import { noLongerRed, whyEasier, whyShorter } from './revision.ts';
import { refundsFor } from './task.ts';

/** One check's runs. */
export interface Observed {
  id: string;
  files: ProofRecord['files'];
  withWork: CheckResult;
  /** Nothing if the checks could not be run even against a blank app. */
  without?: { proof: Proof; result: CheckResult };
  /** For a check that has had a second look: its run on the work that it caught before. */
  onCaught?: CheckResult;
}

/** The criteria that a check has to name, or nothing if it is not held to that: the person's, and those of 0.1.0. */
export function criteriaFor(project: Project, id: string, candidate?: ResolvedTask): number[] | undefined {
  if (candidate?.id === id && candidate.chore) return undefined;
  const isNew = candidate?.id === id && (candidate.draft ?? !candidate.check);
  const isSplit = isNew ? (candidate.draft?.split ?? !candidate.draft) : recordOf(project, id)?.split;
  return isSplit ? numbersOf(project.plan!.byId.get(id)!) : undefined;
}

/**
 * The commit on which a check has to fail, or nothing for a blank app. For a new check it is the one that the work
 * lands on, if there is any work. For one that has landed, it is where its feature was first absent.
 */
export function absentAt(
  base: Project,
  id: string,
  { id: own, check, draft, task: { work } }: ResolvedTask,
): string | undefined {
  if (id !== own || (check && !draft)) return recordOf(base, id)?.absentAt;
  return work && work.commit !== work.base ? base.commit : undefined;
}

/** A feature that was there before the work cannot fail for want of it. */
export function mayPredateWork(id: string, { id: own, draft, task }: ResolvedTask): boolean {
  return id === own && draft !== undefined && task.work?.alreadyWorks === true;
}

/** What was seen of a new check. */
export function ownProofOf({ id, draft, trial }: ResolvedTask): CheckProof | undefined {
  return draft && trial?.proofs.find((proof) => proof.id === id);
}

/** Whether a new check fails on a later tree without the work as it did in its trial. */
export function stillFails(base: Project, candidate: ResolvedTask, run: CheckedResult): boolean {
  const [result] = run.kind === 'ran' ? run.results : [];
  if (!result || whyNotRed(result, criteriaFor(base, candidate.id, candidate) ?? [])) return false;
  return noLongerRed(ownProofOf(candidate)!, result).length === 0;
}

/** For a candidate that is alone at the gate, which lands it only if its check fails on `commit` too. */
export function provenAt(commit: string, candidate: ResolvedTask): ResolvedTask {
  const own = ownProofOf(candidate);
  if (own?.failed?.against !== 'before') return candidate;
  const moved: CheckProof = { ...own, failed: { against: 'before', commit }, absentAt: commit };
  const proofs = candidate.trial!.proofs.map((proof) => (proof === own ? moved : proof));
  return { ...candidate, trial: { ...candidate.trial!, proofs } };
}

/** A new check that would prove nothing is no ground to charge a coder. `events` are what its run with the work came to. */
export function afterFailedTrial(
  step: string,
  base: Project,
  candidate: ResolvedTask,
  events: EventBody[],
  without: Observed['without'],
): EventBody[] {
  const [event] = events;
  const isCharged = event?.type === 'turned-back' && event.setback.reason === 'check';
  const why = isCharged && without && whyUnfailing(base, candidate, candidate.id, without);
  return why ? [unusable(step, candidate, without.result, why)] : events;
}

export function afterProof(step: string, base: Project, candidate: ResolvedTask, observed: Observed[]): EventBody[] {
  const { id, task, repairs } = candidate;
  const about = { step, task: id };
  for (const one of observed) {
    if (!one.without) return [unusable(step, candidate, one.withWork, 'could not be run, even against a blank app.')];
    const why = whyUnfailing(base, candidate, one.id, one.without) ?? whyWeaker(base, candidate, one);
    if (why) return [unusable(step, candidate, one.without.result, why)];
  }

  const own = observed.find((one) => one.id === id);
  const proofs = observed.map((one) => proofOf(base, candidate, one));
  const proved: EventBody = {
    type: 'proved',
    ...about,
    proof: own?.without?.proof,
    output: excerpt((own ?? observed[0]!).without!.result.output, 1500),
    trial: { work: task.work!.commit, base: base.commit, proofs, evidence: own?.withWork.evidence ?? [] },
    seen: observed.map(seenOf),
  };
  if (task.revision?.duty !== 'ruling' || !task.work!.dispute) return [proved];
  const checks = repairs!.checks;
  return [
    { type: 'dispute-won', ...about, checks, refunded: refundsFor(task, checks).map(({ reason }) => reason) },
    proved,
  ];
}

function unusable(
  step: string,
  { id, check, draft, repairs }: ResolvedTask,
  result: CheckResult,
  why: string,
): EventBody {
  const { file, status, output } = result;
  const summary = `${file} ${why}`;
  const detail = status === 'invalid' ? `${summary}\n${excerpt(output, 1500)}` : summary;
  // It may be a check that the tester was not thinking of, which uses a helper that it changed.
  const written = [...(repairs?.checks ?? []), draft?.check ?? check!];
  const checks = [written.includes(file) ? file : written[0]!];
  return { type: 'turned-back', step, task: id, setback: { reason: 'no-usable-check', summary, detail, checks } };
}

function whyUnfailing(
  base: Project,
  candidate: ResolvedTask,
  id: string,
  { proof, result }: NonNullable<Observed['without']>,
): string | undefined {
  return whyNotRed(result, criteriaFor(base, id, candidate) ?? [], proof.against === 'blank');
}

function whyWeaker(base: Project, { id: own, draft, task }: ResolvedTask, observed: Observed): string | undefined {
  const { id, withWork, without, onCaught } = observed;
  const earlier = task.trial?.proofs.find((proof) => proof.id === id) ?? recordOf(base, id);
  const isRevised = task.revision !== undefined || id !== own || !draft;
  if (!earlier || !isRevised) return undefined;
  const isComparable = earlier.failed?.against === without!.proof.against;
  return (
    whyEasier(earlier, withWork, isComparable ? without!.result : undefined) ??
    (task.revision?.duty === 'second-look' ? whyShorter(earlier, withWork, onCaught) : undefined)
  );
}

function seenOf({ files, withWork, without }: Observed): Seen {
  const { cases, output } = without!.result;
  const pictures = withWork.cases.flatMap(({ name, picture }) => {
    const before = cases.find((one) => one.name === name)?.picture;
    return (picture ?? before) ? { name, with: picture, without: before } : [];
  });
  return { blob: files[0]!.blob, output: excerpt(output, 1500), pictures };
}

function proofOf(base: Project, candidate: ResolvedTask, { id, files, withWork, without }: Observed): CheckProof {
  const { proof, result } = without!;
  const unpaired = [...result.cases];
  const cases = withWork.cases.map(({ name, status }) => {
    const index = unpaired.findIndex((other) => other.name === name);
    return { name, with: status, without: index === -1 ? undefined : unpaired.splice(index, 1)[0]!.status };
  });
  return {
    id,
    files,
    failed: proof,
    absentAt: proof.against === 'before' ? proof.commit : recordOf(base, id)?.absentAt,
    split: criteriaFor(base, id, candidate) !== undefined,
    cases,
    verdicts: withWork.judged.map((text) => ({ text })),
    alone: withWork.asksAlone,
  };
}
