import { blobOf, isPassing, type Project } from '../project/project.ts';
import type { Check, CheckResult } from '../protocol/job.ts';
import { projectCheck } from '../protocol/layout.ts';
import { excerpt } from '../system/text.ts';
import type { EventBody } from './events.ts';
import { quirksOf, type State } from './state.ts';
import type { ResolvedTask } from './task/resolve.ts';

/** Runs alone before a failure counts. A check that has passed before gets more benefit of the doubt than a new one. */
const RETRIES = { project: 1, new: 2, established: 3, flaky: 6 };
const FAILURES_SHOWN = 3;

/** Every check that a tree must pass, in the order most likely to fail soon. `members` are the candidates in it. */
export function suiteOf(project: Project, state: State, members: ResolvedTask[] = []): Check[] {
  const own = new Map(members.flatMap((member) => (member.check ? [[member.check, member] as const] : [])));
  const repaired = members.flatMap((member) => member.repairs?.checks ?? []);
  const nearby = members.flatMap(({ feature }) => feature?.dependsOn ?? []).map((id) => project.checks.get(id) ?? '');
  const passing = (project.plan?.features ?? []).filter((feature) => isPassing(project, feature));
  const established = new Set(passing.map(({ id }) => project.checks.get(id)!).reverse());
  const likely = [...repaired, ...state.suspects, ...nearby].filter((file) => established.has(file));

  const shared = projectCheck(project.checksFolder);
  const files = new Set([...own.keys(), ...likely, ...established]);
  const checks = Array.from(files, (file): Check => {
    const member = own.get(file);
    if (member) return { file, retries: RETRIES.new, first: true, twice: member.draft !== undefined };
    const { alone, flaky } = quirksOf(state, file, blobOf(project, file));
    return { file, retries: flaky ? RETRIES.flaky : RETRIES.established, alone: alone || undefined };
  });
  return project.checkFiles.has(shared) ? [...checks, { file: shared, retries: RETRIES.project }] : checks;
}

/** What a run taught about the checks themselves. */
export function quirksIn(results: CheckResult[], project: Project): EventBody[] {
  const features = results.filter(({ file }) => file !== projectCheck(project.checksFolder));
  return features.flatMap(({ file, quirk }) =>
    quirk ? [{ type: `check-${quirk}` as const, check: file, blob: blobOf(project, file) }] : [],
  );
}

export function failuresIn(results: CheckResult[]): CheckResult[] {
  return results.filter(({ status }) => status !== 'passed');
}

export function describeFailures(failures: CheckResult[]): { detail: string; checks: string[]; evidence: string[] } {
  const shown = failures.slice(0, FAILURES_SHOWN);
  return {
    detail: shown.map(({ file, output }) => `${file}\n${excerpt(output, 4000)}`).join('\n\n'),
    checks: failures.map(({ file }) => file),
    evidence: shown.flatMap(({ evidence }) => evidence),
  };
}
