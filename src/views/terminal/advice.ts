/** Commands for the person to type. They are never cut or wrapped, so that they can be pasted. */
import { plain, shellWord } from '../../system/text.ts';
import { wrap } from './layout.ts';
import type { Page } from './page.ts';
import { accent, dim } from './style.ts';

const SUGGESTION = /(?<=\b[Tt]ype: )(pawl .*?)(?: {3}|$)/gm;

export function command(line: string, { projectDir }: Page): string {
  return accent(aimed(plain(line), projectDir));
}

/** Where to find what a screen leaves out. */
export function inFull(line: string, page: Page): string {
  return `${dim('In full:')} ${command(line, page)} ${accent('| less')}`;
}

/** A message of Pawl's own, with each command that it suggests aimed at the project. */
export function withProject(message: string, projectDir?: string): string {
  return plain(message).replace(
    SUGGESTION,
    (whole, line: string) => aimed(line, projectDir) + whole.slice(line.length),
  );
}

/** Wraps a message, and gives each command that it suggests a line of its own. */
export function advice(message: string, page: Page): string[] {
  return plain(message)
    .split(SUGGESTION)
    .flatMap((part, index) => {
      if (index % 2 === 1) return `  ${command(part, page)}`;
      return part.trim() ? wrap(part.trim(), page.width) : [];
    });
}

function aimed(line: string, projectDir?: string): string {
  if (projectDir === undefined || /^pawl (demo|worker|\w+ -C)\b/.test(line)) return line;
  // After `--`, the flag would be taken for an argument.
  return line.replace(/(?<=^pawl \w+)(?= -- )|$/, () => ` -C ${plain(shellWord(projectDir))}`);
}
