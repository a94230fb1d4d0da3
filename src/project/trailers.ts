/** The trailers of Pawl's commits, which tell `git log` what each landed. */
import type { LogEntry } from '../repo/repository.ts';
import type { Proof } from './proofs.ts';

export interface Landing {
  commit: string;
  /** A digest of the criteria that the feature was proven against. */
  criteria: string;
}

export function trailersFor(task: string, { criteria, proof }: { criteria?: string; proof?: Proof } = {}): string {
  const failed = proof?.against === 'before' ? `failed-at ${proof.commit}` : 'failed-on-blank-app';
  return [`Pawl-Task: ${task}`, criteria && `Pawl-Criteria: ${criteria}`, proof && `Pawl-Proof: ${failed}`]
    .filter(Boolean)
    .join('\n');
}

/** By feature, oldest first. A squash or a shallow clone has fewer. */
export function landingsIn(history: LogEntry[], earlier?: Map<string, Landing[]>): Map<string, Landing[]> {
  const landings = new Map(earlier);
  for (const { commit, trailers } of history) {
    const { Task: task, Criteria: criteria } = Object.fromEntries(trailers);
    if (task && criteria) landings.set(task, [...(landings.get(task) ?? []), { commit, criteria }]);
  }
  return landings;
}
