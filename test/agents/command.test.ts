import { expect, test } from 'vitest';
import { KEY, scriptModel } from '../support/model.ts';
import { checksOf, project } from '../support/project.ts';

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
  const app = project({ features: ['a'], files: { ...checksOf('a'), 'agent.mjs': AGENT }, settings });
  const model = await scriptModel(app, () => []);

  const { status, text } = await app.pawl('run');

  expect(status, text).toBe(0);
  expect(model.calls).toMatchObject([{ model: 'own-model', headers: { authorization: `Bearer ${KEY}` } }]);
  expect(app.read('a.txt')).toMatch(/^pawl-/);
  expect(app.outputs()).toEqual(['1 of 1 check passed.']);
});
