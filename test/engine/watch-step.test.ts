import { expect, test } from 'vitest';
import { watchStep } from '../../src/engine/watch-step.ts';
import { newState } from '../../src/model/state.ts';

test("an agent's first words are shown right after a slow start, and its chatter is thinned out", () => {
  const events = [];
  const emit = watchStep({ journal: { state: newState(), transcribe() {} }, record: (one) => events.push(one) }, 's');
  emit({ type: 'phase', phase: 'starting' });
  emit({ type: 'agent-started' });
  for (const text of ['First', 'Second']) emit({ type: 'transcript', entry: { kind: 'text', text } });
  expect(events.flatMap(({ text }) => text ?? [])).toEqual(['starting the app', 'First']);
});
