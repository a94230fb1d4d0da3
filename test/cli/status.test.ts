import stringWidth from 'string-width';
import { expect, test, vi } from 'vitest';
import { statusReport } from '../../src/views/terminal/status-report.ts';
import { agent, project, until } from '../support/project.ts';
import { CONTROLS, statusWith, UNRULY } from '../views/terminal-events.ts';

vi.stubEnv('FORCE_COLOR', '0');

const NOW = new Date(2030, 0, 1, 12).getTime();

function report(status, page = {}, outlook = {}) {
  return statusReport(status, { now: NOW, ...outlook }, { width: 80, ...page }).join('\n');
}

function question(id, text) {
  return { kind: 'question', task: id, id, title: `Feature ${id}`, text, command: `pawl answer ${id} "…"` };
}

test('puts what needs the person first, and says how strong each proof is', () => {
  const features = [
    { id: 'home', state: 'passing', commit: 'abcdef012', proof: { against: 'blank' } },
    { id: 'theme', state: 'passing', commit: '123456789', judged: ['It looks calm: yes'], flaky: true },
    { id: 'pay', state: 'blocked' },
    { id: 'refund', state: 'todo', waitsFor: ['pay'] },
    { id: 'receipt', state: 'todo', waitsFor: ['refund'] },
  ];
  const more = {
    spent: 12.5,
    needsYou: [question('pay', 'Which provider?')],
    deniedHosts: ['example.com'],
    lastRun: { outcome: 'blocked', at: NOW },
  };
  expect(report(statusWith(features, more), { projectDir: 'shop' })).toMatchInlineSnapshot(`
    "Needs you (1)

    ? question  pay: Feature pay
      Which provider?
      Waiting for it: refund, receipt
      pawl answer pay "…" -C shop

      Features  ━━━━━━━━──────────── 2/5 passing · 1 blocked · 2 todo
      Criteria  2 checks not split by criterion
         Spent  $12.50
           Run  not running: the last run ended at 12:00
          Next  Nothing is ready: 2 features wait for pay (blocked).
    Weak proof  home
                The check was seen to fail only against a blank app.
        Judged  theme
                Some criteria rest on a tester's verdict, not on a script.
         Flaky  theme
                The check has failed at random.
        Denied  example.com
                To allow a host, add it to "allowHosts" in pawl.json.

    ✓ passing   home     Feature home                             weak proof abcdef0
    ✓ passing   theme    Feature theme                                 flaky 1234567
                judged  It looks calm: yes
    ✗ blocked   pay      Feature pay
    · todo      refund   Feature refund                                waits for pay
    · todo      receipt  Feature receipt                            waits for refund"
  `);
});

test('shows what a live run does and waits for', () => {
  const live = {
    running: true,
    steps: [{ kind: 'coder', tasks: ['a'], startedAt: NOW - 5000, activity: 'Editing', machine: 'attic' }],
    waiting: [{ until: NOW + 600_000, reason: 'Usage limit' }],
    workers: { machines: [], problem: 'No worker is there.' },
  };
  expect(report(statusWith([{ id: 'a', state: 'working' }], live), {}, { timeLeft: 7_300_000 })).toMatch(
    /about 2h left.*until 12:10.*No worker is there.*coder +a @attic +5s +Editing/s,
  );
});

test('says when work waits for a skipped feature, and when the last run was killed', () => {
  const features = [
    { id: 'a', state: 'skipped' },
    { id: 'b', state: 'todo', waitsFor: ['a'] },
  ];
  expect(report(statusWith(features, { killedAt: 1 }))).toMatch(/was killed.*1 feature waits for a \(skipped\)/s);
});

test('1,000 features fit a screen, and a pipe gets every id beside its state', () => {
  const features = Array.from({ length: 1000 }, (_, n) => ({ id: `f-${n}`, state: n < 400 ? 'passing' : 'todo' }));
  expect(report(statusWith(features), { abridged: true }).split('\n').length).toBeLessThan(24);
  const listed = report(statusWith(features))
    .split('\n')
    .flatMap((line) => (line.match(/f-\d+/g) ?? []).map((id) => `${id} ${line.split(' ')[1]}`));
  expect(listed.sort()).toEqual(features.map(({ id, state }) => `${id} ${state}`).sort());
});

test('fits 80 columns and stays plain, but never cuts a command', () => {
  const id = 'long-'.repeat(20);
  const features = [
    { id: 'a', title: UNRULY, state: 'passing', judged: [UNRULY] },
    { id: '日本語', title: UNRULY, state: 'todo', waitsFor: [UNRULY] },
  ];
  const text = report(statusWith(features, { needsYou: [question(id, UNRULY)], deniedHosts: [UNRULY] }));
  expect(text).not.toMatch(CONTROLS);
  expect(text.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([`  pawl answer ${id} "…"`]);
});

test('a pipe gets colour only with FORCE_COLOR', async () => {
  const app = project({ features: ['a', { id: 'b', passes: true }] });
  const { stdout } = await app.pawl('status');
  expect(stdout).toMatch(/0\/2 passing · 1 claimed.*pawl run -C /s);
  expect(stdout).not.toMatch(CONTROLS);
  app.env.FORCE_COLOR = '1';
  expect((await app.pawl('status')).stdout).toContain('\u001B[');
});

test('an agent that prints nothing shows as working', async () => {
  const p = project({ features: ['a'] });
  p.start('run', ...agent('sleep 600'));
  await until(() => p.events('agent-started').length > 0);
  expect((await p.pawl('status')).stdout).toMatch(/coder +a +\d+s +working/);
});
