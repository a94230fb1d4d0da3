import type { Context } from '../engine/context.ts';
import type { Steps } from '../engine/coordinator.ts';
import { audit } from './audit.ts';
import { MergeQueue } from './gate/merge-queue.ts';
import { prove } from './proof/proof.ts';
import { salvage } from './session/salvage.ts';
import { runSession } from './session/session.ts';

export function stepsFor(context: Context): Steps {
  const gate = new MergeQueue(context);
  return {
    salvage: () => salvage(context),
    carryOut(step, kind, tasks) {
      if (kind === 'audit') return audit(context, step);
      if (kind === 'gate') return gate.test(step, tasks);
      if (kind === 'proof') return prove(context, step, tasks[0]!);
      return runSession(context, step, tasks, kind);
    },
  };
}
