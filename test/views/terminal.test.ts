import stringWidth from 'string-width';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { command, withProject } from '../../src/views/terminal/advice.ts';
import { frame } from '../../src/views/terminal/frame.ts';
import { openScreen } from '../../src/views/terminal/screen.ts';
import { applyToView, newViewState } from '../../src/views/terminal/view-state.ts';
import { openView } from '../../src/views/terminal/view.ts';
import { agent, checksOf, project } from '../support/project.ts';
import { CONTROLS, landed, session, started, statusWith, turnedBack, UNRULY } from './terminal-events.ts';

vi.stubEnv('FORCE_COLOR', '0');

const NOW = new Date(2030, 0, 1, 12).getTime();

async function shown(events, result?, options = {}) {
  const output = { stdout: '', stderr: '' };
  const view = await openView(options);
  const spies = [
    vi.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((output.stdout += text))),
    vi.spyOn(console, 'error').mockImplementation((text) => (output.stderr += text)),
  ];
  for (const event of events.flat()) view.show({ at: NOW, ...event });
  view.close(result);
  for (const spy of spies) spy.mockRestore();
  return output;
}

function frameOf(events, { width = 80, rows = 24, now = NOW } = {}) {
  const view = newViewState();
  for (const event of [started(), ...events.flat()]) applyToView(view, { at: NOW, ...event });
  return frame(view, now, { width, rows });
}

const widestOf = (lines) => Math.max(...lines.map((line) => stringWidth(line)));

describe('plain lines', () => {
  test('tell a run from its caps to its next command, without the activity', async () => {
    const events = [
      started(),
      { type: 'planned', added: 1, total: 1, depth: 1, width: 1 },
      session('1', 'coder', 'a'),
      { type: 'activity', step: '1', text: 'Editing' },
      { type: 'spent', step: '1', usd: 1.5 },
      { type: 'proved', step: '2', task: 'a', proof: { against: 'before' } },
      turnedBack('a', 'check', 'Its check fails: no button'),
      turnedBack('a', 'regression', 'It breaks checks/b.sh'),
      landed('a'),
      { type: 'run-ended', at: NOW + 90_000 },
    ];
    const status = statusWith([{ id: 'a', state: 'passing' }], { spent: 4 });
    const result = { outcome: 'done', exitStatus: 0, message: 'Done.', status };
    expect((await shown(events, result, { projectDir: 'my app' })).stdout).toMatchInlineSnapshot(`
      "      Pawl  1.0.0
           Agent  claude, billed to KEY
          Limits  $100.00 budget · 1 job · 3 attempts a feature · 1h a session
         Sandbox  on

      12:00 • planned      1 feature, to be built one at a time.
      12:00 · coder        a
      12:00 · seen to fail a: its check fails without the work
      12:00 ✗ check fails  a: turned back, though its coder said done.
                           Its check fails: no button
      12:00 ✗ regression   a: turned back before it could land.
                           It breaks checks/b.sh
      12:00 ✓ landed       a: Feature a abcdef0

        Features  ━━━━━━━━━━━━━━━━━━━━ 1/1 passing
        Criteria  1 check not split by criterion
          Landed  a
          Caught  1 false "done" · 1 regression · kept off the branch
           Spent  $1.50 in 1m 30s · $4.00 over all runs
         Details  pawl log -C 'my app'

      Done.
      "
    `);
  });

  test.each([
    [started({ sandbox: false }), /Sandbox +off/],
    [{ type: 'planned', added: 9, total: 9, depth: 2, width: 5 }, /up to 5 at once.*-j 5/s],
    [{ type: 'progress', total: 9, passing: 0, claimed: 4 }, /4 features claimed/],
    [{ type: 'proved', task: 'a', proof: { against: 'blank' } }, /weak proof +a/],
    [
      { type: 'left-out', files: [{ path: 'pawl.json', why: 'it is yours' }], total: 1 },
      /dropped.*pawl\.json: it is yours/,
    ],
    [{ type: 'asked', task: 'pawl:plan', text: 'Which?' }, /Which\?\s+pawl answer plan "…"/],
    [{ type: 'blocked', task: 'a', text: 'It fails.' }, /It fails\.\s+pawl retry a/],
    [{ type: 'waiting', kind: 'model', until: NOW + 86_400_000, reason: 'Limit' }, /until Jan 02 12:00 \(24h\): Limit/],
    [{ type: 'host-denied', host: 'example.com' }, /example\.com.*allowHosts/s],
    [{ type: 'check-flaky', check: 'checks/a.sh' }, /flaky +checks\/a\.sh/],
    [{ type: 'workers', machines: [], problem: 'No worker is there.' }, /No worker is there/],
  ])('report $type', async (event, expected) => {
    expect((await shown([event])).stdout).toMatch(expected);
  });

  test('do not call a refuted claim a false "done"', async () => {
    const claim = { type: 'check-written', step: '1', task: 'a', work: { unearned: true }, draft: {} };
    expect((await shown([claim, turnedBack('a', 'check')])).stdout).toMatch(/turned back +a/);
  });

  test("fit 80 columns and stay plain, whatever others' text holds", async () => {
    const { stdout } = await shown([
      started({ billing: [UNRULY] }),
      landed(UNRULY, UNRULY),
      turnedBack(UNRULY, 'crash', UNRULY),
      { type: 'asked', task: 'a', text: UNRULY },
      { type: 'disputed', task: 'a', checks: [UNRULY] },
      { type: 'host-denied', host: UNRULY },
      { type: 'notice', text: UNRULY },
      { type: 'note', id: '1', text: UNRULY },
    ]);
    expect(stdout).not.toMatch(CONTROLS);
    expect(widestOf(stdout.split('\n'))).toBeLessThanOrEqual(80);
  });
});

test.each([true, false])('with exit status 2, the cause and the fix are on stderr (json: %s)', async (json) => {
  const needsYou = [
    { kind: 'question', task: 'pawl:plan', id: 'plan', title: '', text: 'Which?', command: 'pawl answer' },
  ];
  const result = { exitStatus: 2, message: 'No plan. Type: pawl init', status: statusWith([], { needsYou }) };
  const { stdout, stderr } = await shown([], result, { json, projectDir: 'app' });
  expect(stderr).toMatch(/Which\?.*pawl answer -C app.*No plan\. Type: pawl init -C app/s);
  expect(stdout).not.toContain('No plan');
});

test('-C goes where a command still works with it', () => {
  expect(command('pawl retry -- -a', { width: 10, projectDir: '$&' })).toBe("pawl retry -C '$&' -- -a");
  expect(withProject('To watch, type: pawl status   To end, type: pawl stop', 'x')).toBe(
    'To watch, type: pawl status -C x   To end, type: pawl stop -C x',
  );
});

describe('the live frame', () => {
  test('shows what runs, what it waits for and how far it is', () => {
    const events = [
      ['a', 'b', 'c'].map((id) => ({ ...landed(id), at: NOW + 180_000 })),
      { type: 'progress', total: 12, passing: 3, claimed: 0 },
      session('1', 'coder', 'search', 2),
      { type: 'assigned', step: '1', machine: 'attic' },
      { type: 'activity', step: '1', text: 'Edit src/search.ts' },
      { type: 'step-started', step: '2', kind: 'gate', tasks: ['cart'] },
      { type: 'waiting', kind: 'model', at: NOW + 180_000, until: NOW + 480_000, reason: 'Usage limit' },
    ];
    expect(frameOf(events, { now: NOW + 180_000 }).join('\n')).toMatchInlineSnapshot(`
      "
      ⠴ gate   cart                  3m  running the checks
      ⠴ coder  search #2 @attic      3m  Edit src/search.ts
      ! waiting until 12:08 (5m): Usage limit

      ━━━━━─────────────── 3/12 passing · $0.00 of $100.00 · about 14m left"
    `);
  });

  test('shows features as a planning session adds them', () => {
    const chunk = (from) => ({
      type: 'features',
      step: '1',
      features: Array.from({ length: 20 }, (_, index) => ({ id: `f${from + index}`, title: 'Title' })),
    });
    const text = frameOf([session('1', 'initializer', 'pawl:plan'), chunk(1), chunk(21)]).join('\n');
    expect(text).toMatch(/40 features so far.*f40 Title.*Planning/s);
  });

  test.each([
    [80, 24],
    [40, 10],
    [10, 3],
  ])('fits %i by %i with 50 sessions', (width, rows) => {
    const sessions = Array.from({ length: 50 }, (_, index) => [
      ...session(`${index}`, 'coder', index % 2 ? UNRULY : 'a'),
      { type: 'activity', step: `${index}`, text: UNRULY },
    ]);
    const lines = frameOf(sessions, { width, rows });
    expect(lines.length).toBeLessThan(rows);
    expect(widestOf(lines)).toBeLessThanOrEqual(width);
    expect(lines.join('')).not.toMatch(CONTROLS);
  });

  test('is drawn once for a burst of news, none of which is cut to the height', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const stream = { columns: 80, rows: 5, write: vi.fn(), on() {}, off() {} };
    const draw = vi.fn(() => ['frame']);
    const screen = openScreen(stream as never, draw);
    for (let index = 0; index < 100; index++) screen.print([`line ${index}`]);
    vi.advanceTimersToNextTimer();
    screen.close();
    expect(draw).toHaveBeenCalledOnce();
    expect(stream.write.mock.calls.join('')).toMatch(/line 0\n.*line 99\n.*frame/s);
  });
});

test('pawl run --json prints the journal and nothing else', async () => {
  const app = project({ features: ['a'], files: checksOf('a') });
  const { stdout } = await app.pawl('run', '--json', ...agent());
  expect(stdout).toBe(app.read('.git/pawl/journal.jsonl'));
});
