import { isStopInVain } from '../model/bounds.ts';
import { decide } from '../model/decide.ts';
import type { Outcome, StepKind } from '../model/events.ts';
import type { Context } from './context.ts';

/** How soon Pawl notices steering, a commit by the person, or the end of a wait. */
const TICK_MS = 500;

export interface Steps {
  /** Picks up after the last run, before this one decides anything. */
  salvage: () => Promise<void>;
  carryOut: (step: string, kind: StepKind, tasks: string[]) => Promise<void>;
}

/** The whole loop: look, decide, start what was decided, and sleep until something changes. */
export async function coordinate(context: Context, steps: Steps): Promise<Outcome> {
  const { head, rules, state, halted } = context;
  const running = new Set<Promise<void>>();
  let started = 0;

  const start = (kind: StepKind, tasks: string[]): void => {
    const step = `${Date.now().toString(36)}-${++started}`;
    context.record({ type: 'step-started', step, kind, tasks });
    // A step that throws stays open in the journal, and the next run picks up its pieces.
    const done = steps
      .carryOut(step, kind, tasks)
      .then(() => context.record({ type: 'step-ended', step }))
      .catch((error: unknown) => context.halt(error))
      .finally(() => (running.delete(done), context.wake()));
    running.add(done);
  };

  halted.addEventListener('abort', () => context.wake());
  const ticker = setInterval(() => context.wake(), TICK_MS);
  try {
    await steps.salvage();
    while (!halted.aborted) {
      const woken = new Promise<void>((resolve) => (context.wake = resolve));
      await head.refresh();
      context.takeSteering();
      if (isStopInVain(state)) context.halt('stopped');
      while (!halted.aborted) {
        const action = decide({ project: head.project, state, rules, ahead: context.ahead, now: Date.now() });
        if (action.kind === 'finish') return action.outcome;
        if (action.kind === 'wait') break;
        if (action.kind === 'record') context.record(action.event);
        else start(action.step, action.tasks);
      }
      await woken;
    }
  } catch (error) {
    context.halt(error);
  } finally {
    clearInterval(ticker);
    await Promise.all(running);
  }
  if (halted.reason === 'interrupted' || halted.reason === 'stopped') return halted.reason;
  throw halted.reason;
}
