import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { selfSigned } from '../support/cluster.js';
import { costing, KEY, scriptModel } from '../support/model.ts';
import { agent, checksOf, project } from '../support/project.ts';

/** Asks its model once, and then calls one of Pawl's tools, as a program of the person's own would. */
const AGENT = `
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { OPENAI_BASE_URL, OPENAI_API_KEY, PAWL_MODEL, PAWL_MCP_CONFIG } = process.env;
await fetch(OPENAI_BASE_URL + '/responses', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + OPENAI_API_KEY },
  body: JSON.stringify({ model: PAWL_MODEL, input: [{}] }),
});
writeFileSync('a.txt', OPENAI_API_KEY);

const { command, args } = JSON.parse(readFileSync(PAWL_MCP_CONFIG)).mcpServers.pawl;
const tools = spawn(command, args);
const send = (message) => tools.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
const clientInfo = { name: 'own', version: '1' };
send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
send({ method: 'notifications/initialized' });
send({ id: 2, method: 'tools/call', params: { name: 'run_checks', arguments: {} } });
for await (const line of createInterface({ input: tools.stdout })) {
  const { id, result } = JSON.parse(line);
  if (id === 2) process.stdout.write(result.content[0].text, () => process.exit());
}`;

test("a command with a provider reaches its model without the key, and can use Pawl's tools", async () => {
  const settings = { agentCommand: 'node agent.mjs', provider: 'openai', model: 'own-model', attempts: 1 };
  const app = project({
    features: ['a'],
    files: { ...checksOf('a'), 'agent.mjs': AGENT },
    settings: { ...settings, reviews: 0 },
  });
  const model = await scriptModel(app, () => []);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(model.calls).toMatchObject([{ model: 'own-model', headers: { authorization: `Bearer ${KEY}` } }]);
  expect(app.read('a.txt')).toMatch(/^pawl-/);
  expect(app.outputs()).toEqual(['1 of 1 check passed.']);
});

const asking = (settings) => {
  const call = `curl -s $OPENAI_BASE_URL/responses -H "authorization: Bearer $OPENAI_API_KEY" -d '{"model": "'$PAWL_MODEL'", "input": [{}]}'`;
  const agentCommand = `for n in $(seq 50); do ${call} > /dev/null; done`;
  return project({
    features: ['a'],
    files: checksOf('a'),
    settings: { agentCommand, provider: 'openai', ...settings },
  });
};

test('a command with a provider has the default budget', async () => {
  const app = asking({ model: 'gpt-5' });
  const model = await scriptModel(app, () => [costing(24_000_000, { text: '' })]);
  const { status, text } = await app.pawl('run');
  expect([status, model.calls.length, (await app.status()).spent], text).toEqual([1, 4, 120]);
});

test('with no price and no figure, it is capped in tokens, and its cost is shown as unknown', async () => {
  const app = asking({ model: 'own-model', budget: 5 });
  const model = await scriptModel(app, () => [costing(300_000, { text: '' })]);

  const { status, text } = await app.pawl('run');

  expect([status, model.calls.length], text).toEqual([1, 4]);
  expect(text).toMatch(/price of 1,200,000\s+tokens\s+is\s+unknown/);
  for (const shown of [
    text,
    ...(await Promise.all([['status'], ['log'], ['log', 'a']].map(async (args) => (await app.pawl(...args)).text))),
  ]) {
    expect(shown).toContain('unknown');
    expect(shown).not.toContain('$0.00');
  }
});

test('a certificate that is not trusted stops the run, with a remedy that works', async () => {
  const app = asking({ model: 'gpt-5', attempts: 1 });
  const authority = selfSigned(app.root);
  const [cert, key] = [authority, join(app.root, 'key.pem')].map((file) => readFileSync(file));
  const server = createServer({ cert, key }, (_, response) => response.end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  Object.assign(app.env, { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `https://127.0.0.1:${server.address().port}` });

  expect(await app.pawl('run')).toMatchObject({ status: 2, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
  expect(app.setbacks()).toEqual([]);
  app.env.NODE_EXTRA_CA_CERTS = authority;
  await app.pawl('run');
  expect(app.events('submitted')).toHaveLength(1);
});

test("a subscription's token is handed to no job", async () => {
  const app = project({ features: ['a'], files: checksOf('a'), settings: { env: ['CLAUDE_CODE_OAUTH_TOKEN'] } });
  app.env.CLAUDE_CODE_OAUTH_TOKEN = 'sk-ant-oat01-x';
  await app.pawl('run', ...agent('echo "<$CLAUDE_CODE_OAUTH_TOKEN>"'));
  expect(app.outputs()).toEqual(['<>\n']);
});
