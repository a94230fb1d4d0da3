import { readFileSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agent, Project } from '../../support/project.ts';
import { barriers, region, see, urlOf, useBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const ODD_ID = '../a b#?&<i>';
const AGENT = `
echo '${MARKUP}'
is coder good 1 && { echo wrong > good.txt; exit 0; }
is tester good && { mkdir -p checks; echo "echo '${MARKUP}'; grep built good.txt" > checks/good.sh; exit 0; }
is coder '${ODD_ID}' && { report question '${MARKUP}'; exit 0; }`;
const SERVER = `node -e "http.createServer((_, response) => response.end('Goodbye')).listen($PORT)"`;
const FAILING_SPEC = `import { expect, test } from '@playwright/test';
test('greets', async ({ page }) => {
  await page.goto('/');
  expect(await page.textContent('body')).toBe('Hello');
});`;

const open = useBrowser();
const p = new Project();
let url;

beforeAll(async () => {
  p.fill({ features: ['good', { id: ODD_ID, title: MARKUP }, 'page:good', 'last:page'] });
  await p.pawl('run', '--max-iterations', '3', ...agent(AGENT));
  p.commit({ 'checks/page.spec.ts': FAILING_SPEC, 'init.sh': SERVER });
  await p.pawl('run', '--attempts', '1', ...agent(AGENT));
  url = await urlOf(p.start('ui'));
});
afterAll(() => p.remove());

function statusOf(path, headers = {}) {
  const { hostname, port } = new URL(url);
  return new Promise((resolve) =>
    get({ hostname, port, path, headers }, (answer) => resolve(answer.resume().statusCode)),
  );
}

test('a landing leads to its proof, check, attempts, diff and transcripts, with markup as text', async () => {
  const page = await open(url);
  await see(region(page, 'In short')).toContainText('1 of 4 features');
  await region(page, 'Latest landings').getByRole('link', { name: 'Feature good' }).click();

  const [{ commit }] = p.events('landed');
  const proof = `Failed at ${p.git('rev-parse', `${commit}^`).slice(0, 7)}.*Passed at ${commit.slice(0, 7)}`;
  await see(region(page, 'Proof')).toContainText(new RegExp(proof, 's'));
  await see(region(page, 'Criteria')).toContainText('good.txt exists');
  await see(region(page, 'Check')).toContainText('grep built good.txt');
  await see(region(page, 'Attempts')).toContainText(/Coder 1: turned back.*Its check fails: <img.*Coder 2: landed/s);
  await see(region(page, 'Changes')).toContainText('+built');

  await page.getByRole('link', { name: 'Transcript' }).first().click();
  await see(region(page, 'Transcript')).toContainText(MARKUP);
  expect(await page.locator('main img').count()).toBe(0);
  await page.getByRole('link', { name: 'Changes' }).click();
  await see(region(page, 'Changes')).toContainText('+wrong');
});

test('a failed check has its screenshot and its trace', async () => {
  const page = await open(`${url}#/feature?id=page`);
  await see(page.getByAltText('The app as the check failed').first()).toHaveJSProperty('naturalWidth', 1280);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download trace' }).first().click();
  expect(readFileSync(await (await download).path(), 'latin1')).toMatch(/^PK/);
});

test('the keyboard finds a feature with an odd id, and its address survives a reload', async () => {
  const page = await open(`${url}#/plan`);
  const rows = page.getByRole('list', { name: 'Features' }).getByRole('link');
  await see(rows).toHaveCount(4);
  await page.keyboard.type('/b#?');
  await see(rows).toHaveCount(1);
  while (!(await rows.evaluate((row) => row === document.activeElement))) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await see(page.getByRole('main')).toBeFocused();
  await page.reload();
  await see(page.getByRole('heading', { level: 1 })).toHaveText(MARKUP);
  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('b#?');
});

test('the graph puts dependencies to the left, and can keep to one lineage', async () => {
  const page = await open(`${url}#/graph?around=page`);
  await see(page.locator('.node')).toHaveText([/Passing.*good/, /Blocked.*page/, /To do.*last/]);
  const lefts = await page.locator('.node').evaluateAll((nodes) => nodes.map((node) => node.offsetLeft));
  expect(lefts[0] < lefts[1] && lefts[1] < lefts[2]).toBe(true);
});

test.each([
  ['light', 1280],
  ['dark', 360],
])('every view is accessible and fits, in %s at %i pixels', async (colorScheme, width) => {
  const page = await open(url, { colorScheme, viewport: { width, height: 800 } });
  const views = {
    overview: '.request',
    plan: '.features',
    graph: '.node',
    'feature?id=good': '.file',
    sessions: '.session-facts',
    [`session?id=${p.events('agent-started')[0].step}`]: '.transcript',
  };
  for (const [view, content] of Object.entries(views)) {
    await page.goto(`${url}#/${view}`);
    await page.waitForSelector(content);
    const fits = await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
    expect({ view, fits, barriers: await barriers(page) }).toEqual({ view, fits: true, barriers: [] });
  }
});

test('the chosen theme is remembered', async () => {
  const page = await open(url, { colorScheme: 'light' });
  await page.getByRole('button', { name: 'Switch theme' }).click();
  await page.reload();
  await page.waitForSelector('.request');
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
});

test('it answers only its own page, with the token', async () => {
  const { search, origin } = new URL(url);
  expect(await statusOf(`/api/overview${search}`, { origin })).toBe(200);
  for (const path of ['/', '/api/overview', '/api/overview?token=wrong', '/api/evidence?id=a.png'])
    expect(await statusOf(path)).toBe(401);
  for (const headers of [{ host: 'example.com' }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }])
    expect(await statusOf(`/api/overview${search}`, headers)).toBe(403);
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'");

  const headers = { 'content-type': 'application/json' };
  const post = async (query, body) =>
    (await fetch(`${origin}/api/steer${query}`, { method: 'POST', headers, body })).status;
  expect(await post('', '{"type": "note", "text": "Hello"}')).toBe(401);
  for (const body of ['{', '{"type": "landed"}', '{"type": "note"}']) expect(await post(search, body)).toBe(400);
  expect(await post(search, '{"type": "skip", "task": "good"}')).toBe(409);
  expect(p.events('note', 'skip')).toEqual([]);
});

test('it serves no file outside the evidence', async () => {
  const { search } = new URL(url);
  p.write({ 'private.png': 'private' });
  symlinkSync(join(p.dir, 'private.png'), join(p.dir, '.git/pawl/evidence/link.png'));
  const paths = [
    ...['../../../private.png', join(p.dir, 'private.png'), 'link.png', '../journal.jsonl', '\0.png'].map(
      (name) => `/api/evidence${search}&id=${encodeURIComponent(name)}`,
    ),
    `/api/session/transcript${search}&offset=0&id=../journal`,
    `/api/task/diff${search}&id=good&commit=HEAD`,
    `/assets/..%2f..%2fserver.js${search}`,
  ];
  for (const path of paths) expect([path, await statusOf(path)]).toEqual([path, 404]);
});

test('a busy port, a bad port and a folder with no project are refused', async () => {
  const refusals = await Promise.all([
    p.pawl('ui', '--port', new URL(url).port),
    p.pawl('ui', '--port', '70000'),
    p.pawl('ui', '-C', p.home),
  ]);
  expect(refusals.map(({ status, stderr }) => `${status} ${stderr}`)).toEqual([
    expect.stringMatching(/^2 Port \d+ is in use/),
    expect.stringMatching(/^2 70000 is no port/),
    expect.stringMatching(/^2 There is no plan/),
  ]);
});
