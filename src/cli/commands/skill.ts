import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { installSkill } from '../../api/attached/skill.ts';
import { shipped } from '../../package.ts';
import { cacheFolder } from '../../runners/local/workspaces.ts';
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
  // This makes the folder, since Claude Code ignores one that is not there yet.
  const workspaces = shellWord(cacheFolder(process.env));
  const lines = [
    ...files.map((file) => `Wrote ${file}`),
    ...(which('pawl', process.env)
      ? []
      : [`Your agent needs pawl on its PATH. Type: cd ${shellWord(shipped(''))} && npm link`]),
    `Start your agent in the project's folder, and let it edit the workspaces, as in: claude --add-dir ${workspaces}`,
    'Then say: Use Pawl to build …',
  ];
  console.log(json ? JSON.stringify({ files }) : plain(lines.join('\n')));
}
