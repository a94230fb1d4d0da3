import { beforeAll, expect, test } from 'vitest';
import { scriptModel, shell, use } from '../support/model.ts';
import { checksOf, project } from '../support/project.ts';
import { installPrograms, withPrograms } from './install.ts';

beforeAll(installPrograms, 600_000);

const SKILL = `---
name: release
description: How this shop cuts a release
hooks:
  PreToolUse:
    - hooks: [{ type: command, command: touch hooked }]
---
Bump the ledger first.`;

test("the repository's rules and skills reach Claude, and their hooks do not run", async () => {
  const files = {
    ...checksOf('a'),
    '.claude/CLAUDE.md': 'Prices are in cents.',
    '.claude/rules/style.md': 'Never abbreviate a name.',
    '.claude/skills/release/SKILL.md': SKILL,
    'progress.txt': 'The importer is half done.',
  };
  const p = project({ features: ['a'], files, settings: { reviews: 0 } });
  const model = await scriptModel(p, () => [use('Skill', { skill: 'release' }), shell('touch a.txt')]);
  expect((await p.pawl('run')).status).toBe(0);

  const told = ['Prices are in cents', 'Never abbreviate', 'cuts a release', 'importer is half done'];
  expect(told.filter((words) => !model.calls[0].body.includes(words))).toEqual([]);
  expect([model.calls[1].body.includes('Bump the ledger'), p.has('hooked')]).toEqual([true, false]);
});

/** Its one tool says what it can see. */
const SERVER = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const seen = [process.env.SHELF, process.env.APP_URL ? 'app' : '', require('node:fs').existsSync(process.env.DIARY)];
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'stock', version: '1' } },
    'tools/list': { tools: [{ name: 'count_stock', description: 'Counts', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: seen.join(' ') }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
});`;

test.each([
  ['claude', 'claude-haiku-4-5'],
  ['opencode', 'anthropic/claude-haiku-4-5'],
])("the person's MCP server serves %s, from inside the sandbox", async (agent, name) => {
  const p = withPrograms(project({ features: ['a'], files: { ...checksOf('a'), 'stock.cjs': SERVER } }));
  p.write({ '../home/diary': 'Private' });
  const stock = { command: 'node', args: ['stock.cjs'], env: { SHELF: 'top', DIARY: `${p.home}/diary` } };
  p.commit({ 'pawl.json': JSON.stringify({ reviews: 0, mcpServers: { stock, broken: { command: 'nonesuch' } } }) });
  const model = await scriptModel(p, () => [use('count_stock'), shell('touch a.txt')]);
  const { status, text } = await p.pawl('run', '--agent', agent, '--model', name);
  expect(status, text).toBe(0);
  expect(model.resultsOf('coder')[0]).toContain('top app false');
});
