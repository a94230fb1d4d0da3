import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shipped } from '../../package.ts';
import { UserError } from '../../system/errors.ts';
import { readIfThere } from '../../system/files.ts';
import { holdsParagraphs } from '../../system/text.ts';

/** Claude Code reads the first, and Codex and most others the second. */
const SKILL_FILES = ['.claude/skills/pawl/SKILL.md', '.agents/skills/pawl/SKILL.md'];

/** Writes the skill under a project's folder or a home folder, and returns its files. */
export function installSkill(folder: string, { force = false } = {}): string[] {
  const skill = readFileSync(shipped('dist/api/attached/SKILL.md'), 'utf8');
  const files = SKILL_FILES.map((path) => join(folder, path));
  const edited = files.find((file) => !holdsParagraphs(skill, readIfThere(file)));
  if (edited && !force)
    throw new UserError(`${edited} is there already, with another text.`, 'To replace it, add --force.');
  for (const file of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, skill);
  }
  return files;
}
