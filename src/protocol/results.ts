import type { CheckResult, ChecksResult } from './job.ts';

export function resultsOf(result?: ChecksResult): CheckResult[] {
  return result?.kind === 'ran' ? result.results : [];
}

export function failuresIn(results: CheckResult[]): CheckResult[] {
  return results.filter(({ status }) => status !== 'passed');
}
