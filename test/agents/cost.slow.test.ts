import { expect, test } from 'vitest';
import { costing, failure, scriptModel, shell } from '../support/model.ts';
import { checksOf, project, until } from '../support/project.ts';
import { WEB_APP } from '../support/web.ts';

const BUILD = shell('touch $PAWL_FEATURE.txt');
const withChecks = (features, settings, files) =>
  project({ features, files: { ...checksOf(...features), ...files }, settings: { reviews: 0, ...settings } });

test.each([
  ['a page', WEB_APP, true],
  ['no page', {}, false],
])("with %s, Claude's system prompt and tools stay under 24 KB", async (_, files, hasBrowser) => {
  const p = withChecks(['a'], {}, files);
  const model = await scriptModel(p, () => [BUILD]);
  await p.pawl('run');
  const { system, tools } = JSON.parse(model.calls[0].body);
  expect(tools.some(({ name }) => name.endsWith('browser_click'))).toBe(hasBrowser);
  expect(JSON.stringify([system, tools]).length).toBeLessThan(24_000);
});

test.each([
  [{}, true],
  [{ handOverAt: 500_000 }, false],
])('with %o, a session of 250,000 tokens is told to hand over: %s', async (settings, isTold) => {
  const p = withChecks(['a'], { ...settings, maxIterations: 1 });
  const model = await scriptModel(p, () => [costing(250_000, BUILD)]);
  await p.pawl('run');
  expect(model.calls.at(-1).body.includes('Your context is nearly full')).toBe(isTold);
});

test('the fallback goes on during a usage limit, and the cost is projected after three landings', async () => {
  const settings = { model: 'claude-opus-4-5', fallback: { model: 'claude-haiku-4-5' }, attempts: 1 };
  const p = withChecks(['a', 'b', 'c', 'd'], settings);
  const limit = failure(429, { type: 'rate_limit_error', message: 'Too many.' }, { 'retry-after': '3600' });
  let seen;
  const last = async (call) => {
    seen = await until(() => p.status().then((status) => status.projected && status));
    return BUILD(call);
  };
  await scriptModel(p, ({ body, feature }) => [
    JSON.parse(body).model.includes('opus') ? limit : feature === 'd' ? last : BUILD,
  ]);
  const { status, text } = await p.pawl('run');
  expect(status, text).toBe(0);
  expect(text).toMatch(/fallback +claude \(claude-haiku-4-5\) goes on until/);
  expect(seen).toMatchObject({ projected: { usd: expect.closeTo((seen.spent * 4) / 3, 5), budget: 100 }, waiting: [] });
});
