// A scripted stand-in for a model. It enters through --agent-command, as any other program would.
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { PAWL_ROLE: role, PAWL_FEATURE: feature, PAWL_ATTEMPT: attempt, PAWL_REPORT: report } = process.env;
const inScript = (name) => fileURLToPath(new URL(`script/${name}`, import.meta.url));
const scenes = JSON.parse(readFileSync(inScript('scenes.json'), 'utf8'));

const part = process.env.PAWL_SECOND_LOOK ? 'second-look' : role;
const base = role === 'coder' || role === 'tester' ? `${feature}/${part}` : role;
// A mistake is laid over the working files, so any later attempt is right whichever tree it starts from.
const played = [base, `${base}-${attempt}`].filter((name) => name in scenes);

if (played.length === 0) {
  writeFileSync(report, JSON.stringify({ kind: 'question', text: `The demo has no script for ${base}.` }));
} else {
  for (const folder of played.map(inScript).filter(existsSync)) cpSync(folder, '.', { recursive: true });
  const { says, note } = scenes[played.at(-1)];
  if (note) appendFileSync('claude-progress.txt', `${note}\n\n`);
  console.log(says.join('\n'));
}
