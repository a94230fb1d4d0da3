import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from '../../support/project.ts';

export const attach = (p, ...flags) => p.start('run', '--agent', 'attached', '--reviews', '0', ...flags);

export const ask = async (p, ...flags) => JSON.parse((await p.pawl('next', '--json', ...flags)).stdout);

/** On a busy machine, a run may take longer to start than `pawl next` waits for one. */
export const untilOffered = (p) =>
  until(() => {
    const steps = p.events('run-started', 'offered', 'agent-started');
    const latest = steps.slice(steps.findLastIndex(({ type }) => type === 'run-started'));
    return latest.some(
      ({ type, step }) => type === 'offered' && latest.filter((one) => one.step === step).length === 1,
    );
  });

/** Takes the next session, and offers what an agent would do in it. */
export async function take(p, { started = false } = {}) {
  if (!started) await untilOffered(p);
  const taken = await ask(p);
  expect(taken, JSON.stringify(taken)).toMatchObject({ state: 'session' });
  return {
    ...taken,
    write: (path, text) => writeFileSync(join(taken.workspace, path), text),
    sh: (line) => p.pawl('exec', taken.session, '--', 'bash', '-c', line),
    tool: (name, input = {}) => p.pawl('tool', taken.session, name, JSON.stringify(input)),
    done: (...report) => p.pawl('done', taken.session, ...report),
  };
}
