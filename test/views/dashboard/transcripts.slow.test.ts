import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { CODEX_RUNS, installPrograms, withPrograms } from '../../agents/install.ts';
import { Cluster } from '../../support/cluster.js';
import { costing, scriptModel, shell, together, use } from '../../support/model.ts';
import { agent, checksOf, project, until } from '../../support/project.ts';
import { region, see, urlOf, useBrowser } from './browser.ts';

beforeAll(installPrograms, 600_000);

const open = useBrowser();
const features = (...ids) => project({ features: ids, files: checksOf(...ids), settings: { reviews: 0 } });
const BUILD = 'touch $PAWL_FEATURE.txt';

async function firstTranscript(p) {
  const page = await open(`${await urlOf(p.start('ui'))}#/session?id=${p.events('agent-started')[0].step}`);
  return region(page, 'Transcript');
}

const MODELS = {
  claude: 'claude-haiku-4-5',
  opencode: 'anthropic/claude-haiku-4-5',
  gemini: 'gemini-2.5-pro',
  ...(CODEX_RUNS && { codex: 'gpt-5.6-luna' }),
};

test.each(Object.keys(MODELS))(
  'with %s, each of several calls in one turn has its own result under it',
  async (name) => {
    const p = withPrograms(features('a'));
    await scriptModel(p, () => [
      together(
        shell(`sleep 1; ${BUILD}; echo $((40 + 2))`),
        shell('echo $((6 + 1))'),
        use('run_checks', { ids: ['none'] }),
      ),
    ]);
    expect((await p.pawl('run', '--agent', name, '--model', MODELS[name])).status).toBe(0);

    const calls = (await firstTranscript(p)).locator('.call');
    await see(calls).toHaveCount(3);
    await see(calls.filter({ hasText: '40 + 2' })).toContainText('Result 42');
    await see(calls.filter({ hasText: '6 + 1' })).toContainText('Result 7');
    await see(calls.filter({ hasText: 'run_checks' })).toContainText(/Failed .*none has no check/s);
    expect((await p.pawl('log', 'a')).stdout).toMatch(/6 \+ 1.*\n(.*"\}\n)?│ +7\n/);
  },
);

test("a remote worker's transcript is shown, with its machine", async () => {
  const cluster = await Cluster.start();
  onTestFinished(() => cluster.remove());
  await cluster.worker('far');
  const p = features('a');
  expect((await p.pawl('run', ...cluster.args, ...agent('echo From afar'))).status).toBe(0);
  const transcript = await firstTranscript(p);
  await see(transcript).toContainText('From afar');
  await see(transcript.page().getByRole('main')).toContainText('on far');
});

test('a real run shows its cost, the projection and the time left, passes a note on, and ends on its budget', async () => {
  const p = features('a', 'b', 'c', 'd', 'e');
  const noted = () => until(() => p.events('note').length > 0);
  const model = await scriptModel(p, ({ feature }) =>
    feature === 'd'
      ? [async (call) => (await noted(), shell('sleep 1')(call)), costing(150_000, shell(BUILD))]
      : [costing(99_000, shell(BUILD))],
  );
  const run = p.start('run', '--ui', '--model', 'claude-haiku-4-5', '--budget', '0.4');
  const page = await open(await urlOf(run));
  await until(() => model.calls.some(({ feature }) => feature === 'd'));
  await see(region(page, 'In short')).toContainText(
    /\$0\.30 of this run's \$0\.40About \$0\.50 for the whole run.*Time left~1m/,
  );

  expect((await p.pawl('note', 'Mind the gap.')).stdout).toContain('It reaches 1 running session');
  await run.done;
  expect(model.calls.findLast(({ feature }) => feature === 'd').body).toContain(
    'A note from the person: Mind the gap.',
  );
  await see(page.getByRole('banner')).toContainText('Out of budget');
});
