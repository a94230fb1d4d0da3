import { existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { shipped } from '../../package.ts';
import { BRIEF_FILE } from '../../protocol/layout.ts';
import { UserError } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';
import type { RunFlags } from '../flags.ts';
import { runInTerminal } from './run.ts';

const INTRODUCTION = `The agent in this demo is scripted: it copies prepared files, and needs no key.
Git, the sandbox, the app, the browser and the gate are real. Watch for a
check that leaves out a criterion, one false "done" and one regression.
`;

export async function demoCommand(flags: RunFlags): Promise<void> {
  const brief = shipped('demo/brief.txt');
  const projectDir = flags.projectDir ? resolve(flags.projectDir) : mkdtempSync(join(tmpdir(), 'pawl-demo-'));
  if (holdsOtherWork(projectDir, brief)) {
    throw new UserError(`The demo builds a new project, and ${projectDir} is not empty.`, 'Type: pawl demo');
  }
  const say = flags.json ? console.error : console.log;
  say(INTRODUCTION);

  const agentCommand = [process.execPath, shipped('demo/agent.js')].map(shellWord).join(' ');
  const { outcome } = await runInTerminal(undefined, { ...flags, projectDir, brief, agentCommand });
  if (outcome === 'done') say(`\nTo use the app, type: cd ${shellWord(projectDir)} && bash init.sh`);
}

/** An earlier demo may be gone on with. Anything else is the person's own, and no place for a scripted agent. */
function holdsOtherWork(folder: string, brief: string): boolean {
  if (!existsSync(folder) || readdirSync(folder).length === 0) return false;
  const spec = join(folder, BRIEF_FILE);
  return !existsSync(spec) || !readFileSync(spec).equals(readFileSync(brief));
}
