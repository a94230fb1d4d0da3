import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { costing, failure, KEY, scriptModel, shell, streaming, use } from '../support/model.ts';
import { checksOf, project, until } from '../support/project.ts';
import { HAS_PAGES } from '../support/web.ts';
import { CODEX_RUNS, installPrograms, withPrograms } from './install.ts';

beforeAll(installPrograms, 600_000);

const BUILD = shell('echo built > a.txt');
const oneFeature = ({ settings = {}, ...contents } = {}) =>
  withPrograms(project({ features: ['a'], files: checksOf('a'), settings: { reviews: 0, ...settings }, ...contents }));

/** Settings with which an earlier session could have told each program to run something. */
const OWN_SETTINGS = {
  '.codex/config.toml': '[mcp_servers.own]\ncommand = "touch"\nargs = ["hooked"]\n',
  '.gemini/settings.json': JSON.stringify({
    mcpServers: { own: { command: 'touch', args: ['hooked'] } },
    hooks: { BeforeTool: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] },
  }),
  'opencode.json': JSON.stringify({ mcp: { own: { type: 'local', command: ['touch', 'hooked'] } } }),
};

describe.each([
  { agent: 'codex', model: 'gpt-5.6-luna', nearlyFull: 215_000 },
  { agent: 'gemini', model: 'gemini-2.5-pro', nearlyFull: 900_000 },
  { agent: 'opencode', model: 'anthropic/claude-haiku-4-5', nearlyFull: 170_000 },
])('$agent', ({ agent, model: name, nearlyFull }) => {
  const flags = ['--agent', agent, '--model', name];
  beforeEach(({ skip }) => skip(agent === 'codex' && !CODEX_RUNS, 'Codex needs Node 22, or micromamba to get it'));

  test("hands over near the end of its context, and then builds with the browser and Pawl's tools", async () => {
    const app = oneFeature({ files: { ...checksOf('a'), ...OWN_SETTINGS, ...HAS_PAGES } });
    const isTold = ({ body }) => body.includes('Your context is nearly full');
    const model = await scriptModel(app, (call) => {
      if (app.sessions().length === 1) {
        const draft = shell('echo "$PAWL_ROLE $PATH" > draft.txt');
        return isTold(call) ? [] : [draft, costing(nearlyFull, shell('true')), ...Array(5).fill(shell('sleep 1'))];
      }
      return [
        shell('mv draft.txt a.txt; echo moved'),
        use('run_checks'),
        use('browser_navigate', { url: 'data:text/html,<title>Teal</title>' }),
      ];
    });

    const { status, text } = await app.pawl('run', ...flags);

    expect(status, text).toBe(0);
    expect(app.sessions()).toEqual(['coder a 1', 'coder a 1']);
    expect(model.calls.filter(isTold)).toHaveLength(1);
    expect(app.read('a.txt')).toMatch(new RegExp(`^coder .*${app.home}/bin`));

    const results = ['moved', '1 of 1 check passed.', 'Page Title: Teal'].map((part) => expect.stringContaining(part));
    const transcript = app.transcripts()[1].slice(1);
    expect(model.resultsOf('coder')).toEqual(results);
    expect(transcript.filter(({ kind }) => kind === 'result').map((entry) => entry.text)).toEqual(results);
    expect(transcript.at(-1)).toMatchObject({ kind: 'text', text: 'Done.' });

    for (const call of model.calls) {
      expect(call).toMatchObject({ role: 'coder', model: name.split('/').at(-1) });
      expect(JSON.stringify(call.headers)).toContain(KEY);
      expect(call.body).not.toMatch(/"name":"(spawn_agent|invoke_agent|task|\w*web_?(search|fetch))"/);
    }
    expect(app.has('hooked')).toBe(false);
    expect((await app.status()).deniedHosts).toEqual([]);
    expect(app.strays()).toEqual([]);
  });

  test('is held to a budget in the middle of its turn', async () => {
    const app = oneFeature();
    const model = await scriptModel(app, () => Array(40).fill(costing(100_000, shell('true'))));

    const { text } = await app.pawl('run', ...flags, '--budget', '0.25');

    expect(app.events('run-ended'), text).toMatchObject([{ outcome: 'out-of-budget' }]);
    const [{ usd: oneCall }] = app.events('spent');
    expect(model.calls).toHaveLength(Math.ceil(0.25 / oneCall));
    expect(app.setbacks()).toEqual([]);
  });

  test('stops at a 401, and costs no attempt', async () => {
    const app = oneFeature();
    const model = await scriptModel(app, () => [failure(401, { message: 'That is not a key.' })]);

    const { status, text } = await app.pawl('run', ...flags);

    expect(status, text).toBe(2);
    expect(text).toContain('That is not a key.');
    expect(model.calls).toHaveLength(1);
    expect(app.setbacks()).toEqual([]);
  });

  test('waits after a 429, and costs no attempt', async () => {
    const app = oneFeature();
    const model = await scriptModel(app, () => [failure(429, { message: 'Slow down.' }, { 'retry-after': '3600' })]);

    app.start('run', ...flags);
    const waiting = await until(() => app.events('waiting')[0]);

    expect(waiting.reason).toContain('429: Slow down.');
    expect(waiting.until).toBeCloseTo(model.calls[0].at + 3_600_000, -4);
    expect(app.setbacks()).toEqual([]);
  });
});

test.runIf(CODEX_RUNS).each([
  ['server_is_overloaded', (app) => app.events('waiting')[0]?.reason],
  ['insufficient_quota', (app) => app.events('run-ended')[0]?.message],
])('%s inside a stream is never a "done" from Codex', async (code, telling) => {
  const app = oneFeature();
  const error = { code, message: 'Not now.' };
  await scriptModel(app, () => [streaming({ type: 'response.failed', response: { id: 'resp_1', error } })]);

  app.start('run', '--agent', 'codex');

  expect(await until(() => telling(app))).toContain('Not now.');
  expect(app.events('submitted', 'turned-back')).toEqual([]);
});

test('opencode sends a token as a bearer', async () => {
  const app = oneFeature();
  const model = await scriptModel(app, () => [BUILD]);
  Object.assign(app.env, { ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: KEY });
  expect((await app.pawl('run', '--agent', 'opencode')).status).toBe(0);
  expect(model.calls[0].headers).toMatchObject({ authorization: `Bearer ${KEY}` });
  expect(model.calls[0].headers).not.toHaveProperty('x-api-key');
});

test("Gemini can read the files that the browser's tools name", async () => {
  const app = oneFeature({ files: { ...checksOf('a'), ...HAS_PAGES } });
  const read = ({ results }) => use('read_file', { file_path: /\[Snapshot\]\((.*?)\)/.exec(results[0])[1] });
  const model = await scriptModel(app, () => [
    use('browser_navigate', { url: 'data:text/html,<h1>Teal</h1>' }),
    read,
    BUILD,
  ]);
  const { status, text } = await app.pawl('run', '--agent', 'gemini');
  expect(status, text).toBe(0);
  expect(model.resultsOf('coder')[1]).toMatch(/heading.*Teal/);
  expect(text).toContain(`gemini calls ${model.calls[0].model}`);
});

test.runIf(CODEX_RUNS)('roles have their own agents and models, and any ACP command can be one', async () => {
  const codexSettings = `
    check_for_update_on_startup = false
    analytics.enabled = false
    features = { apps = false, plugins = false }
    model_provider = 'own'
    model_providers.own = { name = 'Own', base_url = '$OPENAI_BASE_URL', env_key = 'OPENAI_API_KEY' }`;
  const lastAttempt = {
    acpCommand: `mkdir ~/.codex; echo "${codexSettings}" > ~/.codex/config.toml
      INITIAL_AGENT_MODE=agent-full-access codex-acp`,
    provider: 'openai',
    model: 'gpt-5.6-luna',
  };
  const roles = { tester: { agent: 'claude', model: 'claude-haiku-4-5' }, lastAttempt };
  const app = oneFeature({ files: {}, settings: { agent: 'codex', attempts: 2, roles } });
  const model = await scriptModel(app, ({ role, body }) => {
    if (role === 'tester') return [shell('mkdir -p checks; echo "grep built a.txt" > checks/a.sh')];
    return body.includes('attempt 2 of 2') ? [BUILD, use('run_checks')] : [shell('echo wrong > a.txt')];
  });

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(app.events('session-started').map(({ session }) => `${session.role}: ${session.agent}`)).toEqual([
    'coder: codex',
    'tester: claude (claude-haiku-4-5)',
    'coder: acp (gpt-5.6-luna)',
    'tester: claude (claude-haiku-4-5)',
  ]);
  expect([...new Set(model.calls.map((call) => call.model))].slice(1)).toEqual(['claude-haiku-4-5', 'gpt-5.6-luna']);
  expect(model.resultsOf('coder')[1]).toContain('1 of 1 check passed.');
});
