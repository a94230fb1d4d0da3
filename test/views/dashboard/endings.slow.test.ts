import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeGitHub } from '../../support/github.ts';
import { agent, checksOf, project, serve } from '../../support/project.ts';
import { region, see, urlOf, useBrowser } from './browser.ts';

const open = useBrowser();
const headline = (page) => page.getByRole('banner').locator('.badge');

/** A run with its dashboard, whose coder works until it is let go. */
async function watched() {
  let letGo;
  const gone = new Promise((resolve) => (letGo = resolve));
  const port = await serve(async (_, response) => response.end(await gone));
  const p = project({ features: ['a'], files: checksOf('a'), settings: { services: [port] } });
  const run = p.start('run', '--ui', ...agent(`echo At work; curl -s 127.0.0.1:${port}`));
  const page = await open(await urlOf(run));
  await see(region(page, 'Running now')).toContainText('At work');
  return { p, run, page, letGo };
}

test.each([
  ['SIGKILL', 'Killed', /was killed. It was last heard of .*pawl run/s],
  ['SIGINT', 'Interrupted', /work in progress saved.*pawl run/s],
])('after %s, the page shows nothing as running, and says so then and later', async (signal, word, advice) => {
  const { p, run, page } = await watched();
  run.child.kill(signal);
  await run.done;
  for (const view of [page, await open(await urlOf(p.start('ui')))]) {
    await see(headline(view)).toHaveText(word);
    await see(region(view, 'What next')).toContainText(advice);
    await see(view.getByText('Running now').or(view.getByRole('button', { name: 'Stop', exact: true }))).toHaveCount(0);
  }
});

test('a stop can be withdrawn, and the page gets the last landing although the run takes its server along', async () => {
  const { p, run, page, letGo } = await watched();
  p.write({ 'pawl.json': '{ a typo' });
  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await page.getByRole('button', { name: 'Stop the run' }).click();
  await see(headline(page)).toHaveText('Stopping');
  expect((await p.pawl('add', 'More')).status).toBe(2);
  p.git('checkout', 'pawl.json');
  await page.getByRole('button', { name: 'Keep running' }).click();
  await see(headline(page)).toHaveText('Running');

  await region(page, 'Running now').getByRole('link').click();
  await see(region(page, 'Transcript')).toContainText('Live');
  await page.evaluate(() => {
    window.texts = new Set();
    new MutationObserver(() => window.texts.add(document.body.innerText)).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  letGo();
  await run.done;
  await see(region(page, 'Transcript')).toContainText('Landed');
  expect(await page.evaluate(() => [...window.texts].filter((text) => text.includes('Cut short')))).toEqual([]);
  await page.getByRole('link', { name: 'Overview' }).click();
  await see(headline(page)).toHaveText('Done');
  await see(region(page, 'Latest landings')).toContainText('Feature a');
});

test('between runs, the page and pawl status give one reason and one next command', async () => {
  const p = project({ features: ['a', 'b:a'], files: checksOf('a', 'b') });
  const page = await open(await urlOf(p.start('ui')));
  const expectBoth = async (word, advice) => {
    await see(headline(page)).toHaveText(word);
    await see(region(page, 'What next')).toContainText(advice);
    expect((await p.pawl('status')).stdout.replace(/\s+/g, ' ')).toContain(advice);
  };

  await p.pawl('run', '--max-iterations', '0', ...agent());
  await expectBoth('Out of iterations', 'To go on, type: pawl run');
  await p.pawl('run', ...agent('exit 77'));
  await expectBoth('Needs you', 'was refused');
  await p.pawl('run', ...agent('exit 1'));
  await expectBoth('Stuck', 'Every session crashed');
  await p.pawl('run', '--attempts', '1', ...agent('report question Why; exit'));
  await expectBoth('Needs you', '1 feature waits for a (blocked)');
  await p.pawl('skip', 'a');
  await expectBoth('Stranded', 'To undo a skip, type: pawl retry a');
  await p.pawl('retry', 'a');
  await expectBoth('Not running', 'To go on, type: pawl run');

  const waiting = p.start('run', '--agent', 'attached');
  await expectBoth('Waiting', 'A session waits for an attached agent');
  await p.pawl('stop');
  await waiting.done;
  await expectBoth('Stopped', 'Stopped, as you asked');

  await p.pawl('run', '--branch', 'work', ...agent());
  await expectBoth('Done', 'To open its pull request, type: pawl pr --branch work');
  await page.getByRole('button', { name: 'Add' }).click();
  await page.keyboard.type('A search.');
  await page.getByRole('button', { name: 'Send' }).click();
  await expectBoth('Not running', 'To go on, type: pawl run --branch work');
});

test('the pull request is linked, and is said to be behind once a landing has been reopened', async () => {
  const p = project({ features: ['a'], files: checksOf('a') });
  fakeGitHub(p);
  await p.pawl('run', '--branch', 'work', ...agent());
  expect((await p.pawl('pr')).status).toBe(0);
  const page = await open(await urlOf(p.start('ui')));
  const link = region(page, 'What next').getByRole('link');
  await see(link).toHaveText('Its pull request');
  await see(link).toHaveAttribute('href', /^https:.*\/pull\/1$/);
  await see(region(page, 'Latest landings')).not.toContainText('reopened');

  p.git('checkout', 'work');
  p.git('rm', 'a.txt');
  p.commit({});
  await p.pawl('run', '--max-iterations', '0', ...agent());
  await see(link).toHaveText('Its pull request, which is behind');
  await see(region(page, 'Latest landings')).toContainText('reopened since');
});

test('a broken plan leaves the last good one in view, and a link to the project gives the same address', async () => {
  const p = project({ features: ['a'] });
  const ui = p.start('ui');
  const url = await urlOf(ui);
  const page = await open(url);
  p.commit({ 'feature_list.json': '{' });
  await see(page.getByRole('alert')).toContainText(/cannot be read.*feature_list\.json/s);
  await see(region(page, 'In short')).toContainText('of 1 feature');

  p.git('reset', '--hard', 'HEAD~');
  ui.child.kill('SIGINT');
  await ui.done;
  symlinkSync(p.dir, join(p.root, 'link'));
  expect(await urlOf(p.start('ui', '-C', join(p.root, 'link')))).toBe(url);
});
