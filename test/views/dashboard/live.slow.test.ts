import { expect, test } from 'vitest';
import { agent, checksOf, planOf, project } from '../../support/project.ts';
import { barriers, see, urlOf, useBrowser } from './browser.ts';

const open = useBrowser();

test('run --ui serves a project that is not there yet, streams a transcript, and takes a note and a stop', async () => {
  const p = project();
  const script = `
    is initializer && { echo '${planOf(['a'])}' > feature_list.json; echo true > init.sh; exit 0; }
    for n in $(seq 600); do echo "tick $n."; sleep 0.1; done`;
  const run = p.start('run', 'Build it', '--ui', '--json', ...agent(script));
  const page = await open(await urlOf(run, 'stderr'));

  await page.getByRole('region', { name: 'Running now' }).getByRole('link', { name: 'Feature a' }).click();
  const transcript = page.getByRole('region', { name: 'Transcript' });
  await see(transcript).toContainText('tick 1.');
  const ticks = (await transcript.textContent()).match(/tick/g).length;
  await see(transcript).toContainText(`tick ${ticks + 1}.`);
  expect((await transcript.textContent()).match(/tick 1\./g)).toHaveLength(1);

  await page.getByRole('button', { name: 'Note' }).press('Enter');
  await page.keyboard.type('Use tabs.');
  expect(await barriers(page)).toEqual([]);
  await page.keyboard.press('Control+Enter');
  await see(page.getByRole('status')).toContainText('Noted');
  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await page.getByRole('button', { name: 'Stop the run' }).click();
  await see(page.getByRole('banner')).toContainText('Stopping');
  await page.getByRole('link', { name: 'All attempts' }).click();
  await page.getByRole('button', { name: 'Skip' }).click();

  const { status, stdout } = await run.done;
  expect(status).toBe({ done: 0, stopped: 1 }[p.events('run-ended')[0].outcome]);
  const printed = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(printed.filter((event) => 'id' in event)).toMatchObject([
    { type: 'note', text: 'Use tabs.' },
    { type: 'stop' },
    { type: 'skip', task: 'a' },
  ]);
});

test('it steers between runs, and catches up on a run that it was cut off from', async () => {
  const p = project({ features: ['a', 'b', 'c'], files: checksOf('a', 'b', 'c') });
  await p.pawl('run', '--attempts', '1', ...agent('is coder a && report question "Which colour?"; exit 0'));
  const ui = p.start('ui');
  const page = await open(await urlOf(ui));
  const request = (id) => page.locator('.request', { hasText: `Feature ${id}` });

  await request('a').getByRole('textbox').fill(' ');
  await request('a').getByRole('button', { name: 'Answer' }).click();
  await see(request('a').getByRole('alert')).toContainText('needs some text');
  await request('a').getByRole('textbox').fill('Green.');
  await request('a').getByRole('button', { name: 'Answer' }).click();
  await request('b').getByRole('button', { name: 'Retry' }).click();
  await request('c').getByRole('button', { name: 'Skip' }).click();
  await see(page.locator('.request')).toHaveCount(0);

  ui.child.kill('SIGINT');
  expect((await ui.done).status).toBe(130);
  await see(page.getByRole('alert')).toContainText('The connection is lost');
  await p.pawl('run', ...agent());
  expect(p.prompts().join()).toContain('Green.');
  p.start('ui');
  await see(page.getByRole('region', { name: 'In short' })).toContainText('2 passing1 skipped');
  await see(page.getByRole('alert')).toHaveCount(0);

  await page.getByRole('button', { name: 'Add' }).click();
  await page.keyboard.type('A search.');
  await page.getByRole('button', { name: 'Send' }).click();
  await see(page.getByRole('region', { name: 'From you' })).toContainText('A search.Waits for the next pawl run');
});
