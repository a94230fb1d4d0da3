import { readEvents } from '../../journal/read.ts';
import { applyToPace, newPace, remainingOf, timeLeft } from '../../status/eta.ts';
import { readSnapshot, status, type Snapshot } from '../../status/read.ts';
import { statusOf, type Status } from '../../status/status.ts';
import type { Flags } from '../flags.ts';
import { currentPage, print } from '../view/page.ts';
import type { Outlook } from '../view/status-report.ts';

export async function statusCommand({ json, ...options }: Flags): Promise<void> {
  if (json) return print([JSON.stringify(await status(options))]);
  const [snapshot, { statusReport }] = await Promise.all([readSnapshot(options), import('../view/status-report.ts')]);
  const { project, state, live, settings } = snapshot;
  const current = statusOf(project, state, { live, trustClaims: settings.trustClaims });
  print(statusReport(current, outlookOf(snapshot, current), currentPage(options.projectDir)));
}

function outlookOf({ repository, state: { run }, live }: Snapshot, { features }: Status): Outlook {
  const now = Date.now();
  if (!live) return { now, killed: run.started && !run.ended };
  const pace = newPace();
  readEvents(repository!.pawlFolder, (event) => applyToPace(pace, event));
  return { now, timeLeft: timeLeft(pace, remainingOf(features), now) };
}
