import { expect, onTestFinished, test, vi } from 'vitest';
import { Journal } from '../../../src/journal/journal.ts';
import { agent, checksOf, project } from '../../support/project.ts';
import { landed, started } from '../terminal-events.ts';
import { see, urlOf, useBrowser } from './browser.ts';

const MINUTE = 60_000;
const open = useBrowser();

test('it shows the spend by role and by feature, and the time left at the pace so far', async () => {
  const done = ['a', 'b', 'c'];
  const features = [...done.map((id) => ({ id, passes: true })), 'd', 'e', 'f', 'g'];
  const p = project({
    features,
    files: { ...checksOf(...done), ...Object.fromEntries(done.map((id) => [`${id}.txt`, ''])) },
  });
  await p.pawl('run', '--max-iterations', '0', ...agent());
  // Holding the journal is what makes a run live.
  const journal = await Journal.open(`${p.dir}/.git/pawl`, 0);
  onTestFinished(() => journal.close());
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 30 * MINUTE);
  journal.record({ ...started(), limits: { jobs: 1, attempts: 3, budget: 20 } });
  for (const [index, task] of done.entries()) {
    for (const [role, usd] of Object.entries({ coder: index + 1, tester: 0.5 })) {
      const step = `${role}-${task}`;
      journal.record({ type: 'step-started', step, kind: role, tasks: [task] });
      journal.record({ type: 'session-started', step, session: { task, role, attempt: 1 } });
      journal.record({ type: 'spent', step, usd });
      journal.record({ type: 'step-ended', step });
    }
    clock.mockReturnValue(Date.now() + 10 * MINUTE);
    journal.record(landed(task));
  }
  clock.mockRestore();

  const page = await open(await urlOf(p.start('ui')));
  const figures = page.getByRole('region', { name: 'In short' });
  await see(figures).toContainText("$7.50 of this run's $20.00About $17.50 for the whole run$2.50 a proven feature");
  await see(figures).toContainText(/Time left~(39|40)m/);
  expect(await page.getByRole('region', { name: 'Spend' }).getByRole('listitem').allTextContents()).toEqual([
    'coder$6.00',
    'tester$1.50',
    'Feature c$3.50',
    'Feature b$2.50',
    'Feature a$1.50',
  ]);
});
