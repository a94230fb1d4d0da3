import { expect, test } from 'vitest';
import { apply } from '../../src/journal/fold.ts';
import { newState } from '../../src/journal/state.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { readProofs } from '../../src/project/proofs.ts';
import { decide } from '../../src/run/decide.ts';
import { planOf } from '../support/project.ts';

const SESSION_MS = 600_000;

/** What starts in the one free slot of two, `after` milliseconds into the gate of `head`, which heads a chain. */
function next({ after = 0, loose = 1, lastGate = 0, jobs = 2 }) {
  const others = Array.from({ length: loose }, (_, index) => `loose${index}`);
  const text = planOf([{ id: 'done', passes: true }, 'head', 'middle:head', 'tail:middle', 'busy', ...others]);
  const plan = parsePlan(text, 'feature_list.json');
  const checks = new Map(plan.features.map(({ id }) => [id, `checks/${id}.sh`]));
  const project = { commit: 'tip', plan, checks, checkFiles: new Map(), proofs: readProofs([]) };
  const state = newState();
  const built = (task, at) => [
    { type: 'step-started', step: task, kind: 'coder', tasks: [task], at: at - SESSION_MS },
    { type: 'agent-started', step: task },
    { type: 'submitted', step: task, task, work: { base: 'tip', commit: task }, at },
    { type: 'step-ended', step: task },
  ];
  const events = [
    ...built('done', -lastGate),
    { type: 'landed', step: 'earlier', task: 'done', tip: 'tip', judged: [], at: 0 },
    ...built('head', 0),
    { type: 'step-started', step: 'gate', kind: 'gate', tasks: ['head'], at: 0 },
    { type: 'step-started', step: 'busy', kind: 'coder', tasks: ['busy'], at: 0 },
  ];
  for (const event of events) apply(state, event);
  const action = decide({ project, state, rules: { jobs, attempts: 3 }, now: after });
  return action.tasks?.[0] ?? action.kind;
}

test('the last free slot waits a moment for the chain that decides when the build ends', () => {
  expect(next({ after: SESSION_MS / 20, lastGate: SESSION_MS / 20 })).toBe('wait');
});

test.for([
  ['the gate takes longer than a tenth of a session', { after: SESSION_MS / 9 }],
  ['gates are known to be slow', { lastGate: SESSION_MS / 9 }],
  ['the amount of work decides when the build ends', { loose: 10 }],
  ['another slot is free for the chain', { jobs: 3 }],
])('it does not wait when %s', ([, situation]) => {
  expect(next(situation)).toBe('loose0');
});
