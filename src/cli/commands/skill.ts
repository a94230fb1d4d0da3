import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { installSkill } from '../../api/attached/skill.ts';
import { shipped } from '../../package.ts';
import { which } from '../../system/files.ts';
import { plain, shellWord } from '../../system/text.ts';
import type { Flags } from '../flags.ts';

export function skillCommand({
  json,
  projectDir = '.',
  global,
  force,
}: Flags & { global?: boolean; force?: boolean }): void {
  const files = installSkill(global ? homedir() : resolve(projectDir), { force });
  const lines = [
    ...files.map((file) => `Wrote ${file}`),
    ...(which('pawl', process.env)
      ? []
      : [`Your agent needs pawl on its PATH. Type: cd ${shellWord(shipped(''))} && npm link`]),
    "Start Claude Code or Codex in the project's folder, and say: Use Pawl to build …",
  ];
  console.log(json ? JSON.stringify({ files }) : plain(lines.join('\n')));
}
