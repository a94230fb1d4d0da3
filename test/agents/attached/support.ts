import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const attach = (p, ...flags) => p.start('run', '--agent', 'attached', '--reviews', '0', ...flags);

export const ask = async (p, ...flags) => JSON.parse((await p.pawl('next', '--json', ...flags)).stdout);

/** Takes the next session, and offers what an agent would do in it. */
export async function take(p) {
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
