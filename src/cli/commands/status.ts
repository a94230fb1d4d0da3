import { readSnapshot, status, statusIn, type Snapshot } from '../../api/snapshot.ts';
import type { Status } from '../../api/status.ts';
import { readEvents } from '../../journal/read.ts';
import { remainingOf } from '../../model/projection.ts';
import { applyToPace, newPace, timeLeft } from '../../views/status/eta.ts';
import { currentPage, print } from '../../views/terminal/page.ts';
import type { Outlook } from '../../views/terminal/status-report.ts';
import type { Flags } from '../flags.ts';

export async function statusCommand({ json, ...options }: Flags): Promise<void> {
  if (json) return print([JSON.stringify(await status(options))]);
  const [snapshot, { statusReport }] = await Promise.all([
    readSnapshot(options),
    import('../../views/terminal/status-report.ts'),
  ]);
  const current = statusIn(snapshot);
  print(statusReport(current, outlookOf(snapshot, current), currentPage(options.projectDir)));
}

function outlookOf({ repository, live }: Snapshot, { features }: Status): Outlook {
  const now = Date.now();
  if (!live) return { now };
  const pace = newPace();
  readEvents(repository!.pawlFolder, (event) => applyToPace(pace, event));
  return { now, timeLeft: timeLeft(pace, remainingOf(features), now) };
}
