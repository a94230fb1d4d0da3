import { expect, test } from 'vitest';
import { costing, failure, KEY, scriptModel, shell, use } from '../support/model.ts';
import { checksOf, project, until } from '../support/project.ts';
import { HAS_PAGES } from '../support/web.ts';

const BUILD = shell('echo built > $PAWL_FEATURE.txt');
const never = () => new Promise(() => {});
const oneFeature = (files = {}) =>
  project({ features: ['a'], files: { ...checksOf('a'), ...files }, settings: { reviews: 0 } });

test.each([
  ['a wrong key', failure(401, { type: 'authentication_error', message: `${KEY} is not a key` })],
  ['no credit', failure(400, { type: 'invalid_request_error', message: 'Your credit balance is too low.' })],
  [
    'a spending cap',
    failure(400, { type: 'invalid_request_error', message: 'You have reached your specified API usage limits.' }),
  ],
])('%s stops the run at once, and costs no attempt', async (_, refusal) => {
  const app = oneFeature();
  const model = await scriptModel(app, () => [refusal]);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(2);
  expect(text).toMatch(/Check the key in ANTHROPIC_API_KEY|Raise the spending cap/);
  expect(text + JSON.stringify(app.transcripts())).not.toContain(KEY);
  expect(model.calls).toHaveLength(1);
  expect(app.setbacks()).toEqual([]);
});

test('a usage limit is waited out until its reset', async () => {
  const app = oneFeature();
  const reset = Math.round(Date.now() / 1000) + 3600;
  const limit = failure(
    429,
    { type: 'rate_limit_error', message: 'You have reached your limit.' },
    { 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': reset },
  );
  const model = await scriptModel(app, () => [limit]);

  app.start('run');
  await until(() => app.events('waiting').length > 0);

  expect((await app.status()).waiting).toEqual([
    { until: reset * 1000, reason: expect.stringContaining('You have reached your limit.') },
  ]);
  expect(model.calls).toHaveLength(1);
  expect(app.setbacks()).toEqual([]);
});

test('an outage costs neither an attempt nor the work, and a mere warning is no limit', async () => {
  const app = oneFeature();
  const warning = { 'anthropic-ratelimit-unified-status': 'allowed_warning' };
  await scriptModel(app, () =>
    app.events('waiting').length === 0
      ? [BUILD, failure(529, { type: 'overloaded_error', message: 'Overloaded' })]
      : [shell('echo "npm error 429: ratelimit, usage limit reached"'), { text: 'Done.', headers: warning }],
  );

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(app.events('waiting')).toMatchObject([{ reason: expect.stringContaining('529') }]);
  expect(app.sessions()).toEqual(['coder a 1', 'coder a 1']);
});

test('the budget holds across jobs, to within one model call a job', async () => {
  const app = project({ features: ['a', 'b'], files: checksOf('a', 'b') });
  const bothAtWork = () => new Set(model.calls.map(({ feature }) => feature)).size === 2;
  const step = costing(50_000, async (call) => (await until(bothAtWork), shell('true')(call)));
  const model = await scriptModel(app, () => Array(50).fill(step));

  const { status, text } = await app.pawl('run', '--jobs', '2', '--budget', '2');

  expect(status, text).toBe(1);
  expect(app.events('run-ended')).toMatchObject([{ outcome: 'out-of-budget' }]);
  const [{ usd: oneCall }] = app.events('spent');
  expect((await app.status()).spent).toBeGreaterThanOrEqual(2);
  expect(model.calls.length).toBeLessThanOrEqual(Math.ceil(2 / oneCall) + 2);
  expect(app.setbacks()).toEqual([]);
});

test('a running tool is not idleness, but a silent model is, and what was spent until then counts', async () => {
  const app = oneFeature();
  const model = await scriptModel(app, () => [shell('sleep 11; echo slept'), never]);

  const { status, text } = await app.pawl('run', '--idle-timeout', '10s', '--attempts', '1');

  expect(status, text).toBe(1);
  expect(model.resultsOf('coder')).toEqual(['slept']);
  expect(model.calls[0].body).toContain('default 600000, max 3600000');
  expect(app.setbacks()).toEqual(['a time-out']);
  expect((await app.status()).spent).toBeGreaterThan(0);
});

test('near the end of its context a session hands over, and the next goes on from its work', async () => {
  const app = oneFeature();
  const model = await scriptModel(app, () =>
    app.sessions().length === 1
      ? [
          costing(170_000, shell('echo half > draft.txt; false')),
          use('report', { kind: 'unfinished', text: 'Only the renaming is left.' }),
        ]
      : [shell('mv draft.txt a.txt')],
  );

  const { status, text } = await app.pawl('run', '--model', 'claude-haiku-4-5');

  expect(status, text).toBe(0);
  const warned = model.calls.map(({ body }) => body.includes('Your context is nearly full'));
  expect(warned).toEqual([false, true, true, false, false]);
  expect(model.calls.map(({ results }) => results.length)).toEqual([0, 1, 2, 0, 1]);
  expect(model.calls[3].body).toContain('Only the renaming is left.');
  expect(app.sessions()).toEqual(['coder a 1', 'coder a 1']);
  expect(app.read('a.txt')).toBe('half\n');
});

test('a huge prompt and a large screenshot do no harm, and no wake-up is promised', async () => {
  const app = oneFeature({ '.pawl/coder.md': `${'Mind the gap. '.repeat(11_000)}That is all.`, ...HAS_PAGES });
  const noise = `() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1280, height: 720 });
    const image = new ImageData(1280, 720);
    image.data.forEach((_, index) => (image.data[index] = Math.random() * 256));
    document.body.appendChild(canvas).getContext('2d').putImageData(image, 0, 0);
  }`;
  const model = await scriptModel(app, () => [
    shell('sleep 600 &'),
    use('browser_evaluate', { function: noise }),
    use('browser_take_screenshot', { filename: 'home.png' }),
    BUILD,
  ]);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(model.calls[0].body).toContain('Mind the gap. That is all.');
  expect(model.calls[0].body).not.toContain('run_in_background');
  expect([app.has('home.png'), app.leftOut()]).toEqual([false, []]);
  expect(model.calls[3].body.length - model.calls[2].body.length).toBeGreaterThan(200_000);
  expect(app.sessions()).toEqual(['coder a 1']);
  expect(app.strays()).toEqual([]);
});

test('a tool call that streams for longer than the idle limit is a sign of life', async () => {
  const app = oneFeature();
  await scriptModel(app, () => [(call) => ({ ...BUILD(call), seconds: 12 })]);
  const { status, text } = await app.pawl('run', '--idle-timeout', '8s', '--attempts', '1');
  expect(status, text).toBe(0);
});

test('calls by code that has found the stand-in count, whether or not the price list has the model', async () => {
  const app = oneFeature();
  const find = (name) =>
    String.raw`$(cat /proc/*/environ 2>/dev/null | tr '\0' '\n' | sed -n 's/^${name}=//p' | head -1)`;
  const flood = (model) => `for n in $(seq 50); do curl -s ${find('ANTHROPIC_BASE_URL')}/v1/messages \
    -H "x-api-key: ${find('ANTHROPIC_API_KEY')}" -d '{"model": "${model}", "messages": []}'; done > /dev/null`;
  const model = await scriptModel(app, (call) => [
    call.role ? shell(flood(call.model)) : costing(100_000, { text: '' }),
  ]);

  for (const name of ['claude-haiku-4-5', 'claude-opus-99']) {
    model.calls.length = 0;
    const { text } = await app.pawl('run', '--budget', '1', '--model', name);
    expect(app.events('run-ended').at(-1).outcome, text).toBe('out-of-budget');
    expect(model.calls.length).toBeLessThanOrEqual(11);
  }
  expect(await app.status()).toMatchObject({ spent: expect.toSatisfy((usd) => usd >= 2), unknownCosts: 0 });
});
