import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, project } from '../../support/project.ts';
import { WEB_APP } from '../../support/web.ts';
import { proofOf, summaries, when } from './support.ts';

const THREE = { id: 'a', acceptance: ['one exists', 'two exists', 'three exists'] };
const tap = (...names) =>
  names
    .map(
      (name, index) => `test -f ${name} && echo "ok - ${index + 1}: ${name}" || echo "not ok - ${index + 1}: ${name}"`,
    )
    .join('\n');
const FULL = tap('one', 'two', 'three');
const BUILDS = when('is coder', {}, 'touch one two three');

test('a third of a feature, with a check for that third, does not land', async () => {
  const p = project({ features: [THREE] });
  const script =
    when('is coder', {}, 'touch one') +
    when('is tester a 1', { 'checks/a.sh': tap('one') }) +
    when('is tester', { 'checks/a.sh': FULL });
  expect((await p.pawl('run', '--attempts', '1', ...agent(script))).status).toBe(1);
  expect(summaries(p)).toEqual([expect.stringContaining('No case covers criteria 2, 3'), 'Its check fails: 2: two']);
  expect(p.prompts()[2]).toContain('test -f one');
  expect(p.has('one')).toBe(false);
});

test('a script that knows nothing of cases is told what to print', async () => {
  const p = project({ features: [THREE] });
  const { status, text } = await p.pawl('run', ...agent());
  expect(status).toBe(1);
  expect(text.replace(/\s+/g, ' ')).toContain('print a line of TAP such as "ok - 1: what was seen"');
  expect(p.sessions()).toEqual(['coder a 1', 'tester a 1', 'tester a 2', 'tester a 3']);
});

test.each([
  ['is skipped', 'echo "ok - 3: three # SKIP later"'],
  ['is left to do', 'echo "not ok 3 - 3: three # TODO"'],
  ['is only mentioned', 'echo "# ok - 3: three"; echo "3: three"'],
  ['has another number', 'echo "ok - 13: three"; echo "ok 3 - three"'],
  [
    'is skipped in JUnit',
    `echo '<testsuite><testcase name="3: three"><skipped/></testcase></testsuite>' > "$PAWL_RESULTS"`,
  ],
])('a case that %s covers nothing', async (_, third) => {
  const p = project({ features: [THREE] });
  const script =
    BUILDS +
    when('is tester a 1', { 'checks/a.sh': `${tap('one', 'two')}\n${third}` }) +
    when('is tester', { 'checks/a.sh': FULL });
  expect((await p.pawl('run', '--attempts', '1', ...agent(script))).status).toBe(0);
  expect(summaries(p)).toEqual([expect.stringContaining('No case covers criterion 3')]);
});

const NODE_TESTS = `const { describe, it } = require('node:test'), { accessSync } = require('node:fs');
describe('the files', () => { it('1,3: one & three', () => ['one', 'three'].forEach((f) => accessSync(f))); it('2: two', () => accessSync('two')); });`;

test.each([
  ['TAP', FULL, THREE],
  [
    'TAP with numbers, colours and CRLF',
    `test -f one && printf '1..2\\r\\n\\033[32mok 1 1, 2: a\\033[0m\\r\\nok 2 - 3: b'`,
    THREE,
  ],
  ["a test runner's TAP", 'node --test --test-reporter=tap checks/a.cases.cjs', THREE],
  [
    "a test runner's JUnit",
    'node --test --test-reporter=junit --test-reporter-destination="$PAWL_RESULTS" checks/a.cases.cjs',
    THREE,
  ],
  ['no names, for one criterion', 'test -f one', { id: 'a' }],
  [
    'no names, for the steps of a scenario',
    'test -f one',
    { id: 'a', acceptance: undefined, steps: ['Open it', 'See one'] },
  ],
])('honest work lands in two sessions with %s', async (_, check, feature) => {
  const p = project({ features: [feature] });
  const script = BUILDS + when('is tester', { 'checks/a.sh': check, 'checks/a.cases.cjs': NODE_TESTS });
  expect((await p.pawl('run', ...agent(script))).status).toBe(0);
  expect([p.sessions(), p.setbacks()]).toEqual([['coder a 1', 'tester a 1'], []]);
});

const spec = (third) => `import { expect, test } from '@playwright/test';
const quick = expect.configure({ timeout: 300 });
test.beforeEach(() => expect(1).toBe(1));
test('1: the heading', async ({ page }) => { await page.goto('/a'); await quick(page.getByRole('heading')).toHaveText('a'); });
test('the rest', async ({ page }) => {
  await page.goto('/a');
  await test.step('2: the text', () => quick(page.getByText('text')).toBeVisible());
  ${third}
});`;

test('in a spec, a case counts only if an assertion held in it, or else a verdict does', async () => {
  const p = project({ features: [THREE], files: WEB_APP });
  const script = [
    when('is coder', { 'pages/a.html': '<h1>a</h1><p>text' }),
    when('is tester a 1', { 'checks/a.spec.ts': spec(`await test.step('3: only looks', () => page.title());`) }),
    when('is tester a 2', {
      'checks/a.spec.ts': spec(`await test.step('3: shrugs', () => quick(page).toHaveTitle('x').catch(() => {}));`),
    }),
    when('is tester', {
      'checks/a.spec.ts': spec(`test.info().annotations.push({ type: 'judged', description: '3: calm' });`),
    }),
  ];
  expect((await p.pawl('run', '--attempts', '1', ...agent(script.join('')))).status).toBe(0);
  expect(summaries(p)).toEqual(Array(2).fill(expect.stringContaining('The case for 3 is skipped or asserts nothing')));
  expect((await p.status()).features[0].criteria).toMatchObject([
    { number: 1, cases: [{ name: '1: the heading', with: 'passed', without: 'failed' }] },
    { number: 2, cases: [{ name: '2: the text', without: 'failed' }] },
    { number: 3, cases: [], verdict: 'calm' },
  ]);
});

test('status, log, verify and JUnit report by criterion', async () => {
  const p = project({ features: [THREE, 'b'], files: { three: '', 'checks/b.sh': 'test -f b.txt' } });
  await p.pawl('run', ...agent(`is coder a && touch one two\n${when('is tester', { 'checks/a.sh': FULL })}`));
  expect(proofOf(p, 'a').cases.map(({ without }) => without)).toEqual(['failed', 'failed', 'passed']);
  for (const args of [['status'], ['log', 'a']]) {
    const { stdout } = await p.pawl(...args);
    expect(stdout).toContain('✓ 2: two exists (failed without the work)');
    expect(stdout).toContain('✓ 3: three exists (passed without the work too)');
  }
  expect((await p.pawl('status')).stdout).toContain('3 proven by a case · 1 check not split by criterion');

  p.commit({ two: null });
  const { status, stdout } = await p.pawl('verify', '--junit', 'junit.xml');
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /✓ b: Feature b \(not split by criterion\)\n✗ a: Feature a\n {2}✓ 1: one exists\n {2}✗ 2: two exists\n {2}✓ 3:/,
  );
  const junit = readFileSync(join(p.root, 'junit.xml'), 'utf8');
  expect(junit).toContain('tests="4" failures="1"');
  expect(junit).toMatch(/name="a: Feature a › 2: two exists"[^>]*><failure/);
});

test("later work cannot take a criterion's case away", async () => {
  const p = project({ features: [THREE, 'b:a'] });
  const check = `${tap('one', 'two')}\nif [ -f three ]; then echo "ok - 3: three"; fi`;
  const script = `is coder a && touch one two three; is coder b && rm three\n${when('is tester a', { 'checks/a.sh': check })}`;
  await p.pawl('run', '--attempts', '1', ...agent(script));
  expect([p.setbacks(), p.has('three')]).toEqual([['b regression'], true]);
});

test("the person's own check needs no cases, and may print failures that it ignores", async () => {
  const p = project({ features: [THREE], files: { 'checks/a.sh': 'echo "not ok 1 - optional"; test -f a.txt' } });
  expect((await p.pawl('run', ...agent())).status).toBe(0);
  expect((await p.status()).features[0]).not.toHaveProperty('criteria');
});

test('run_checks tells a tester what is covered, and how each case fares without the work', async () => {
  const p = project({ features: [THREE], files: { two: '' } });
  const client = `const { command, args } = require(process.env.PAWL_MCP_CONFIG).mcpServers.pawl;
const server = require('node:child_process').spawn(command, args);
const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } } });
require('node:readline').createInterface(server.stdout).on('line', (line) => {
  const { id, result } = JSON.parse(line);
  if (id === 2) console.log(result.content[0].text), process.exit();
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name: 'run_checks', arguments: { ids: ['a'] } } });
});`;
  const tries = when(
    'is tester',
    { 'checks/a.sh': tap('one', 'two'), '$TMPDIR/client.cjs': client },
    `node $TMPDIR/client.cjs; ls one; cat > checks/a.sh <<'END'\n${FULL}\nEND`,
  );
  expect((await p.pawl('run', ...agent(BUILDS + tries))).status).toBe(0);
  expect(p.outputs()[1]).toContain(
    [
      '- 1: one: passes, and fails without the work',
      '- 2: two: passes, and passes without the work',
      'Criteria covered: 1, 2.',
      'Not covered: 3.',
      'It fails without the work, as it must.',
      'one',
    ].join('\n'),
  );
  expect(p.leftOut()).toEqual([]);
});
