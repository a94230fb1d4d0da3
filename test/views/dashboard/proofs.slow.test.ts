import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { RULING, when } from '../../runners/false-proofs/support.ts';
import { agent, Project } from '../../support/project.ts';
import { WEB_APP } from '../../support/web.ts';
import { barriers, region, see, urlOf, useBrowser } from './browser.ts';

const SPEC = `import { expect, test as base } from '@playwright/test';
const test = base.extend({});
test('the page', async ({ page }) => {
  await page.goto('/look');
  await test.step('1: it greets', async () => expect(await page.textContent('body')).toContain('Hello'));
  await test.step('2: it has a heading', async () => expect(await page.getByRole('heading').count()).toBe(1));
  test.info().annotations.push({ type: 'judged', description: '3: calm enough' });
});`;
const AGENT = [
  when('is coder look', { 'pages/look.html': '<h1>Hello</h1>' }),
  when('is tester look', { 'checks/look.spec.ts': SPEC }),
  when('is tester a && [ -z "$PAWL_DISPUTED" ]', { 'checks/a.sh': 'grep built a.txt' }),
  when('is coder b 1', { 'a.txt': 'moved', 'b.txt': '', 'checks/a.sh': 'true' }),
  when('is coder b 2', {}, 'report dispute "It has moved."'),
  when(RULING, { 'checks/a.sh': 'grep moved a.txt' }),
].join('');

const open = useBrowser();
const p = new Project();
let url;

beforeAll(async () => {
  p.fill({ features: ['a', 'b:a'], files: WEB_APP });
  await p.pawl('run', ...agent(AGENT));
  const plan = JSON.parse(p.read('feature_list.json'));
  plan.features.push({
    id: 'look',
    title: 'A page',
    acceptance: ['It greets', 'It has a heading', 'It is calm'],
    passes: false,
  });
  p.commit({ 'feature_list.json': JSON.stringify(plan) });
  await p.pawl('run', ...agent(AGENT));
  url = await urlOf(p.start('ui'));
});
afterAll(() => p.remove());

test('each criterion shows its case, how that fared without and with the work, and its pictures', async () => {
  const page = await open(`${url}#/feature?id=look`, { viewport: { width: 360, height: 800 } });
  const criteria = region(page, 'Criteria').getByRole('listitem');
  await see(criteria).toHaveText([
    /It greets1: it greetsFailed without the workPassed with it/,
    /It has a heading2: .*Not reached without the workPassed with it/,
    /It is calmJudged by the tester calm enough/,
  ]);
  for (const picture of await criteria.getByRole('img').all())
    await see(picture).toHaveJSProperty('naturalWidth', 1280);
  expect(await criteria.getByRole('img').evaluateAll((all) => all.map(({ alt }) => alt))).toEqual([
    'Without the work',
    'With the work',
    'With the work',
  ]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect([await barriers(page), await page.title()]).toEqual([[], expect.stringMatching(/^A page · /)]);
});

test('a repaired check does not stand under the commit on which the old one passed', async () => {
  const page = await open(`${url}#/feature?id=a`);
  await see(region(page, 'Check')).toContainText('grep moved');
  await see(region(page, 'Proof')).toContainText(/A ruling repaired its checkfor b.*Pawl saw this check pass/s);
});

test('a session shows only its own changes, with those that were dropped, and one that only disputed did not land', async () => {
  const [coder, tester] = p.events('session-started').filter(({ session }) => session.task === 'b');
  const page = await open(`${url}#/session?id=${coder.step}&tab=changes`);
  await see(page.locator('.file summary')).toHaveText([/^a\.txt \+/, /^b\.txt \+/, /^checks\/a\.sh Dropped/]);
  await page.goto(`${url}#/session?id=${tester.step}&tab=changes`);
  await see(page.locator('.file summary')).toHaveText([/^checks\/b\.sh/]);
  expect((await p.pawl('log')).stdout).toMatch(/coder +b +2 .*won its dispute/);
});

test('a shallow clone tells the same of each criterion, and says what it does not know', async () => {
  const clone = join(p.root, 'clone');
  p.git('clone', '--depth=1', `file://${p.dir}`, clone);
  const address = await urlOf(p.start('ui', '-C', clone));
  const page = await open(`${address}#/feature?id=look`);
  await see(region(page, 'Criteria')).toContainText(/Failed without the work.*calm enough/s);
  await see(region(page, 'Check')).toContainText('by a tester');
  await see(region(page, 'Proof')).toContainText(/this history lacks.*Pawl saw this check pass/s);
  await see(region(page, 'Changes')).toContainText('Not recorded here');
  await page.goto(`${address}#/feature?id=a`);
  await see(page.getByRole('main')).toContainText(/A ruling repaired.*The commit that landed it is not recorded/s);
});

test('what has been deleted is shown as not recorded', async () => {
  const { step, session } = p.events('session-started')[0];
  for (const folder of ['transcripts', 'evidence']) rmSync(join(p.dir, '.git/pawl', folder), { recursive: true });
  p.git('update-ref', '-d', session.ref);
  const page = await open(`${url}#/session?id=${step}`);
  await see(page.getByRole('main')).toContainText(/cost unknown.*transcript is not recorded/s);
  await page.getByRole('link', { name: 'Changes' }).click();
  await see(region(page, 'Changes')).toContainText('Not recorded here');
  await page.goto(`${url}#/feature?id=look`);
  await see(region(page, 'Criteria')).toContainText('Picture not recorded');
  expect((await p.pawl('log', 'a')).stdout).toContain('transcript is not recorded');
});
