/** The proofs that a commit of Pawl's writes. It is tested with them in place, and lands only if they prove true. */
import { criteriaHash, criteriaOf } from '../plan/criteria.ts';
import type { Feature } from '../plan/feature.ts';
import {
  blobOf,
  isMarkedWithCheck,
  isPassing,
  isReworded,
  isSessionsCheck,
  recordOf,
  type Project,
} from '../project/project.ts';
import { newRecord, type ProofRecord } from '../project/proofs.ts';
import { SCAFFOLD } from '../protocol/layout.ts';
import { listed } from '../system/text.ts';
import { quirksOf, type State } from './state.ts';
import type { ResolvedTask } from './task/resolve.ts';

/** For the candidate's own feature, and for each whose check its testers changed or looked at. */
export function recordsForLanding(base: Project, state: State, candidate: ResolvedTask): ProofRecord[] {
  const { id: own, task, trial, feature, draft } = candidate;
  const records = new Map<string, ProofRecord>();
  if (feature && base.checks.has(own)) records.set(own, { ...recordFor(base, feature), passed: true });
  for (const proof of trial?.proofs ?? []) {
    const known = proof.id === own && draft ? blankRecord(feature!) : recordFor(base, base.plan!.byId.get(proof.id)!);
    // The helpers of a feature's earlier wording stay, since other checks may use them.
    const files = [
      ...proof.files,
      ...sessionsFiles(base, proof.id).filter(({ path }) => !proof.files.some((file) => file.path === path)),
    ];
    records.set(proof.id, {
      ...known,
      ...proof,
      files,
      check: proof.files[0]!.path,
      passed: known.passed || proof.id === own,
    });
  }

  const note = (id: string | undefined, revision: Omit<ProofRecord['revisions'][number], 'task'>): void => {
    const record = id && (records.get(id) ?? recordOf(base, id));
    if (record) records.set(id, { ...record, revisions: [...record.revisions, { ...revision, task: own }] });
  };
  const idOf = (check: string): string | undefined =>
    [...records.values(), ...base.proofs.records.values()].find((record) => record.check === check)?.id;
  for (const check of candidate.repairs ? task.repaired : []) note(idOf(check), { kind: 'repair' });
  for (const check of task.secondLook.done) note(idOf(check), { kind: 'second-look' });
  const accepted = acceptedTests(candidate);
  const { cut = [] } = task.work?.tests ?? {};
  if (accepted) note(own, { kind: 'accepted-tests', text: accepted });
  else if (cut.length > 0) note(own, { kind: 'cut-tests', text: listed(cut, 20) });
  return Array.from(records.values(), (record) => withQuirks(record, state));
}

/** Which of the project's tests the work changed, and why a tester let it. */
export function acceptedTests({ task: { work, accepted } }: ResolvedTask): string | undefined {
  return accepted && accepted.digest === work?.tests?.digest
    ? `${listed(work.tests.files, 20)}: ${accepted.text}`
    : undefined;
}

/** For an audit: what is marked done has passed unless it is `reopened`, and what 0.1.0 stored moves into the tree. */
export function recordsForAudit(project: Project, state: State, reopened: ReadonlySet<string>): ProofRecord[] {
  const { records, unsaved } = project.proofs;
  const changed = new Map(recordsOfQuirks(project, state).map((record) => [record.id, record]));
  for (const [id, record] of unsaved ? records : []) {
    const verdicts = (state.judged.get(id) ?? []).map((text) => ({ text }));
    changed.set(id, { ...withQuirks(record, state), verdicts });
  }
  for (const feature of project.plan!.features) {
    const { id } = feature;
    const known = changed.get(id) ?? records.get(id);
    if (isReworded(project, feature)) {
      const files = sessionsFiles(project, id).filter(({ path }) => !outdatedFiles(project, id).includes(path));
      changed.set(id, { ...blankRecord(feature), files });
    } else if (reopened.has(id)) {
      if (known?.passed) changed.set(id, { ...known, passed: false });
    } else if (isMarkedWithCheck(project, feature) && !isPassing(project, feature)) {
      changed.set(id, { ...(recordOf(project, id) ? known! : recordFor(project, feature)), passed: true });
    }
  }
  return [...changed.values()];
}

/** What a tester wrote for a feature's earlier wording. Its helpers stay, since other checks may use them. */
export function outdatedFiles(project: Project, id: string): string[] {
  const others = [...project.proofs.records.values()].filter((record) => record.id !== id);
  const isShared = (path: string): boolean =>
    path.startsWith(`${project.checksFolder}/`) || others.some(({ files }) => files.some((file) => file.path === path));
  return sessionsFiles(project, id).flatMap(({ path }) =>
    path === project.checks.get(id) || !isShared(path) ? path : [],
  );
}

/** The records that do not say yet that their check has to run alone. */
export function recordsOfQuirks(project: Project, state: State): ProofRecord[] {
  if (state.quirks.size === 0) return [];
  return Array.from(project.proofs.current, (id) => recordOf(project, id)!)
    .filter((record) => !record.alone)
    .map((record) => withQuirks(record, state))
    .filter((record) => record.alone);
}

export function scaffoldRecord(base: Project, written: { path: string; blob: string }[]): ProofRecord {
  const earlier = sessionsFiles(base, SCAFFOLD).filter(({ path }) => !written.some((file) => file.path === path));
  return newRecord({
    id: SCAFFOLD,
    files: [...earlier, ...written.map((file) => ({ ...file, author: 'initializer' as const }))],
  });
}

/** Without a record of this version, the check is the person's. */
function recordFor(project: Project, feature: Feature): ProofRecord {
  const path = project.checks.get(feature.id)!;
  const author = project.proofs.authors.get(path) ?? 'person';
  const helpers = sessionsFiles(project, feature.id).filter((file) => file.path !== path);
  return (
    recordOf(project, feature.id) ?? {
      ...blankRecord(feature),
      check: path,
      files: [{ path, blob: blobOf(project, path), author }, ...helpers],
    }
  );
}

function blankRecord(feature: Feature): ProofRecord {
  const criteria = criteriaOf(feature).map((text) => ({ text }));
  return newRecord({ id: feature.id, criteria, digest: criteriaHash(feature), files: [] });
}

/** Those of a record's files that are still there as a session wrote them. */
function sessionsFiles(project: Project, id: string): ProofRecord['files'] {
  const files = project.proofs.records.get(id)?.files ?? [];
  return files.filter(({ path, blob }) => isSessionsCheck(project, path) && blobOf(project, path) === blob);
}

function withQuirks(record: ProofRecord, state: State): ProofRecord {
  const check = record.files.find(({ path }) => path === record.check);
  return check && quirksOf(state, check.path, check.blob).alone ? { ...record, alone: true } : record;
}
