import { afterAll, beforeAll, expect, test } from 'vitest';
import { agent, Project } from '../../support/project.ts';
import { region, see, urlOf, useBrowser } from './browser.ts';

const ASKING = ['q1', 'q2', 'q3'];
const MANY = Array.from({ length: 120 }, (_, at) => `f${at}:${ASKING[at % 3]}`);
const ARABIC = 'إضافة كتاب!';

const open = useBrowser();
const p = new Project();
let url;

beforeAll(async () => {
  const titled = [
    { id: 'menu', title: 'Café menu', depends_on: ['q1'] },
    { id: 'book', title: ARABIC, depends_on: ['q1'] },
  ];
  p.fill({ features: [...ASKING, ...titled, ...MANY, 'last:f0:f31:f119'] });
  await p.pawl('run', ...agent(String.raw`report question '\u001b[31mWhich?'; exit`));
  url = await urlOf(p.start('ui'));
});
afterAll(() => p.remove());

test('a draft, the scroll, the search and the zoom are kept', async () => {
  const page = await open(url);
  await see(page.locator('.request .prose').first()).toHaveText('Which?');
  await page.getByRole('textbox', { name: 'Your answer for q1' }).fill('Half an ans');
  await page.getByRole('link', { name: 'Feature q1' }).click();
  await see(region(page, 'Criteria')).toBeVisible();
  await page.goBack();
  await see(page.getByRole('textbox', { name: 'Your answer for q1' })).toHaveValue('Half an ans');

  const leaveAndReturn = async (scrolled) => {
    const link = page.getByRole('link', { name: /Feature f100/ });
    await link.hover();
    await see.poll(() => page.evaluate(scrolled)).toBeGreaterThan(500);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    await link.click();
    await see(region(page, 'Criteria')).toBeVisible();
    await page.goBack();
    await see(link).toBeInViewport();
  };
  await page.getByRole('link', { name: 'Plan' }).click();
  await page.getByRole('searchbox').fill('feature');
  await leaveAndReturn(() => scrollY);
  await page.getByRole('link', { name: 'Graph' }).click();
  await page.getByRole('button', { name: 'Zoom out' }).click();
  await leaveAndReturn(() => document.querySelector('.graph-frame').scrollTop);
  await see(page.getByRole('button', { name: 'Full size' })).toBeVisible();
  await page.getByRole('link', { name: 'Plan' }).click();
  await see(page.getByRole('searchbox')).toHaveValue('feature');
});

test('on a phone, titles are found without their accents and keep their direction, beside the name of the project', async () => {
  const page = await open(`${url}#/plan?q=cafe`, { viewport: { width: 360, height: 800 } });
  await see(page.getByRole('list', { name: 'Features' }).getByRole('link')).toHaveText([/Café menu/]);
  await see(page.getByText('waits for q1')).toBeVisible();
  expect(await page.locator('.brand strong').evaluate((name) => name.scrollWidth <= name.clientWidth)).toBe(true);
  await page.getByRole('searchbox').fill('book');
  await see(page.getByText(ARABIC, { exact: true })).toHaveCSS('direction', 'rtl');
});

test('the graph names all that a feature waits on, blocked ones first, and draws every line to it', async () => {
  const page = await open(`${url}#/feature?id=last`);
  await page.getByRole('link', { name: 'See in the graph' }).click();
  await see(region(page, 'It waits on').getByRole('link')).toHaveText([/q1/, /q2/, /q3/, /f0/, /f31/, /f119/]);
  expect((await page.locator('.edges .lit').getAttribute('d')).match(/M/g)).toHaveLength(6);
});

test('one action has one effect, after a double click or a lost reply, and can be withdrawn', async () => {
  const page = await open(url);
  await page.getByRole('button', { name: 'Skip' }).first().click();
  await see(page.locator('.request')).toHaveCount(2);
  await page.getByRole('button', { name: 'Skip' }).first().dispatchEvent('click', { detail: 2 });

  await page.route('**/steer*', async (route) => (await route.fetch(), route.abort()), { times: 1 });
  await page.getByRole('button', { name: 'Add' }).click();
  await page.keyboard.type('A search.');
  await page.getByRole('button', { name: 'Send' }).click();
  await see(page.getByRole('alert')).toContainText('connection is lost');
  await page.getByRole('button', { name: 'Send' }).click();
  await see(page.getByRole('status')).toContainText('Pawl has that already');
  expect(p.events('skip', 'add').map(({ type }) => type)).toEqual(['skip', 'add']);

  await page.getByRole('button', { name: 'Withdraw' }).click();
  await see(region(page, 'From you')).toContainText('A search.Withdrawn');
  await page.getByRole('button', { name: 'Bring back' }).click();
  await see(region(page, 'From you')).toContainText('A search.Waits for the next pawl run');
});
