import { basename } from 'node:path';
import type { Ending } from '../protocol/job.ts';
import { startBash } from '../system/child.ts';
import { wordsOf } from '../system/text.ts';
import type { Agent } from './agent.ts';

const TRY_LATER = 75;
const BAD_CREDENTIALS = 77;
/** A shell's own, for a program that it cannot find or run. */
const CANNOT_RUN = [126, 127];
/** How interpreters say that the script they were given is not there. */
const NO_SCRIPT = /can't open (file|perl script)|Cannot find module|No module named|No such file or directory --/i;

/** Any program as an agent: the prompt goes to its standard input, and its exit status says how it went. */
export const commandAgent: Agent = async (session) => {
  const command = session.agent.command!;
  const child = startBash(['-c', command], {
    cwd: session.workspace,
    env: { ...session.env, ...session.modelEnv },
    input: session.prompt,
    signal: session.signal,
    onOutput: (text) => session.record({ kind: 'output', text }),
  });
  const status = await child.exited;
  child.kill();
  return endingOf(command, status, child.output());
};

function endingOf(command: string, status: number, output: string): Ending {
  if (status === 0) return { kind: 'finished' };
  const detail = `The agent exited with status ${status}.\n${output}`.trim();
  if (status === TRY_LATER) return { kind: 'limit', detail };
  if (status === BAD_CREDENTIALS) return { kind: 'refused', detail };

  const script = wordsOf(command)
    .slice(1)
    .find((word) => !word.startsWith('-'));
  const isMistyped = (line: string): boolean =>
    /^bash: -c: line \d+: (syntax error|unexpected EOF)/.test(line) ||
    (script !== undefined && NO_SCRIPT.test(line) && line.includes(basename(script)));
  if (!CANNOT_RUN.includes(status) && !output.split('\n').some(isMistyped)) return { kind: 'crashed', detail };
  const advice =
    'Correct the command. Of your home folder, it can read only the files that it names, and what "allowRead" lists.';
  return { kind: 'unable', detail: `The agent command cannot start. ${detail}\n${advice}`, lasting: true };
}
