import type { CheckResult } from '../protocol/job.ts';

const MOST_SCREENSHOTS = 3;

export interface Screenshot {
  shows: string;
  mimeType: string;
  data: string;
}

/** The few that an agent gets to see. `evidence` has their contents by name. */
export function screenshotsOf(results: CheckResult[], evidence: Map<string, string>): Screenshot[] {
  const pictured = results.flatMap(({ file, cases, evidence: others }) =>
    cases.flatMap(({ name, status, picture }) => {
      // A check among many is pictured only when it is run again after a failure.
      const shown = picture ?? (status === 'failed' ? others.find((one) => one.endsWith('.png')) : undefined);
      return shown ? { shown, shows: `${file}, at the end of "${name}"`, failed: status === 'failed' } : [];
    }),
  );
  const distinct = pictured.filter(({ shown }, at) => pictured.findIndex((one) => one.shown === shown) === at);
  return distinct
    .sort((a, b) => Number(b.failed) - Number(a.failed))
    .slice(0, MOST_SCREENSHOTS)
    .map(({ shown, shows }) => ({
      shows,
      mimeType: shown.endsWith('.png') ? 'image/png' : 'image/jpeg',
      data: evidence.get(shown)!,
    }));
}
