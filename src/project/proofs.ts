/** What Pawl proved, as trailers on its commits. They travel with any clone, so no journal is needed to read them. */
import type { LogEntry } from '../repo/repository.ts';

/** How a tester's check was seen to fail: on the commit before the work, or only against a blank app. */
export type Proof = { against: 'before'; commit: string } | { against: 'blank' };

export interface Landing {
  commit: string;
  /** A digest of the criteria that the feature was proven against. */
  criteria: string;
  /** Nothing if the person wrote the check. */
  proof?: Proof;
}

export interface Proofs {
  /** By feature. */
  landings: Map<string, Landing>;
  /** The blobs of the checks that sessions wrote. Any other version of a check is the person's. */
  sessionBlobs: Set<string>;
}

export function trailersFor(
  task: string,
  facts: { criteria?: string; proof?: Proof; checks?: [blob: string, file: string][] },
): string {
  const { criteria, proof, checks = [] } = facts;
  return [
    `Pawl-Task: ${task}`,
    ...(criteria ? [`Pawl-Criteria: ${criteria}`] : []),
    ...(proof
      ? [`Pawl-Proof: ${proof.against === 'before' ? `failed-at ${proof.commit}` : 'failed-on-blank-app'}`]
      : []),
    ...checks.map(([blob, file]) => `Pawl-Check: ${blob} ${file}`),
  ].join('\n');
}

export function readProofs(history: LogEntry[], earlier?: Proofs): Proofs {
  const landings = new Map(earlier?.landings);
  const sessionBlobs = new Set(earlier?.sessionBlobs);
  for (const { commit, trailers } of history) {
    for (const [key, value] of trailers) if (key === 'Check') sessionBlobs.add(value.split(' ')[0]!);
    const { Task: task, Criteria: criteria, Proof: proof } = Object.fromEntries(trailers);
    if (task && criteria)
      landings.set(task, { commit, criteria, proof: proof ? parseProof(proof) : landings.get(task)?.proof });
  }
  return { landings, sessionBlobs };
}

function parseProof(trailer: string): Proof {
  const commit = /^failed-at (\w+)$/.exec(trailer)?.[1];
  return commit ? { against: 'before', commit } : { against: 'blank' };
}
