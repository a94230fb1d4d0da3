import { next } from '../../api/attached/next.ts';
import { withProject } from '../../views/terminal/advice.ts';
import type { Flags } from '../flags.ts';
import { printPrompt } from './session.ts';

export async function nextCommand(flags: Flags & { wait?: number; forSubagent?: boolean }): Promise<void> {
  const { json, forSubagent, ...options } = flags;
  const found = await next(options);
  if (json) console.log(JSON.stringify(found));
  else if (found.state !== 'session') console.log(withProject(found.message, options.projectDir));
  else if (forSubagent) console.log(`Task: Run \`pawl prompt ${found.session}\`, and do what it says.`);
  else printPrompt(found.session, found.prompt);
}
