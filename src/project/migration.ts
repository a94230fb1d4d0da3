/** 0.1.0 kept proofs in commit trailers. They are read as records, and the next audit commits those. */
import { criteriaHash, criteriaOf } from '../plan/criteria.ts';
import { checkFilesOf, SCAFFOLD } from '../protocol/layout.ts';
import { readObjects } from '../repo/objects.ts';
import type { LogEntry, Repository } from '../repo/repository.ts';
import type { Project } from './project.ts';
import { newRecord, type ProofRecord } from './proofs.ts';

export async function recordsFromTrailers(
  repository: Repository,
  project: Pick<Project, 'plan' | 'checks' | 'checkFiles' | 'checksFolder' | 'landings'>,
  history: LogEntry[],
): Promise<ProofRecord[]> {
  /** By blob, the trailers of the commit in which a session wrote it. */
  const writers = new Map<string, Record<string, string>>();
  for (const { trailers } of history) {
    for (const [key, value] of trailers)
      if (key === 'Check') writers.set(value.split(' ')[0]!, Object.fromEntries(trailers));
  }
  const firstProofs = new Map<string, string | undefined>();
  for (const { Task, Proof } of history.map(({ trailers }) => Object.fromEntries(trailers)))
    if (Task && Proof) firstProofs.set(Task, /^failed-at (\w+)$/.exec(Proof)?.[1]);

  const { checks, checkFiles, landings } = project;
  const written = Array.from(checkFiles, ([path, { id }]) => ({ path, blob: id })).filter(({ blob }) =>
    writers.has(blob),
  );
  // The check of a feature that has left the plan keeps its record, so that no later feature of that id inherits it.
  const checkOf = (id: string): string | undefined =>
    checkFilesOf(project.checksFolder, id).find((path) => checkFiles.has(path));
  const ids = [...new Set([...landings.keys(), ...checks.keys()])].filter(
    (id) => checkOf(id) && (landings.has(id) || writers.has(checkFiles.get(checkOf(id)!)!.id)),
  );
  if (ids.length + written.length === 0) return [];
  const asLanded = await readObjects(
    repository.git,
    ids.map((id) => `${landings.get(id)?.at(-1)?.commit}:${checkOf(id)}`),
  );

  const records = ids.map((id, index) => {
    const [feature, check, landing] = [project.plan?.byId.get(id), checkOf(id)!, landings.get(id)?.at(-1)];
    const blob = checkFiles.get(check)!.id;
    const writer = writers.get(blob);
    const digest = landing?.criteria ?? criteriaHash(feature!);
    const absentAt = firstProofs.get(id);
    // A check that was repaired for another task had to fail only against a blank app.
    const isAsProven = absentAt && writer?.Task === id && writer.Proof;
    return newRecord({
      id,
      criteria: feature && criteriaHash(feature) === digest ? criteriaOf(feature).map((text) => ({ text })) : [],
      digest,
      passed: Boolean(landing && feature?.passes && (writer || asLanded[index]?.id === blob)),
      check,
      files: [{ path: check, blob, author: writer ? 'tester' : 'person' }],
      ...(writer && { failed: isAsProven ? { against: 'before', commit: absentAt } : { against: 'blank' }, absentAt }),
    });
  });
  const named = new Set(records.map(({ check }) => check));
  const files = written.flatMap((file) => {
    const isScaffold = /^pawl:(plan|add)/.test(writers.get(file.blob)!.Task ?? '');
    return named.has(file.path) ? [] : { ...file, author: isScaffold ? ('initializer' as const) : ('tester' as const) };
  });
  return files.length > 0 ? [...records, newRecord({ id: SCAFFOLD, files })] : records;
}
