import { start } from '../system/child.ts';
import type { Agent } from './agent.ts';

const TRY_LATER = 75;
const BAD_CREDENTIALS = 77;

/** Any program as an agent: the prompt goes to its standard input, and its exit status says how it went. */
export const commandAgent: Agent = async (session) => {
  const child = start('bash', ['-c', session.agent.command!], {
    cwd: session.workspace,
    env: { ...session.env, ...session.modelEnv },
    input: session.prompt,
    signal: session.signal,
    onOutput: (text) => session.record({ kind: 'output', text }),
  });
  const status = await child.exited;
  child.kill();
  if (status === 0) return { kind: 'finished' };
  const detail = `The agent exited with status ${status}.\n${child.output()}`.trim();
  if (status === TRY_LATER) return { kind: 'limit', detail };
  return { kind: status === BAD_CREDENTIALS ? 'refused' : 'crashed', detail };
};
