import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Arguments that make bash run a project's script. bash chokes on how Windows saves one, so it gets a clean copy. */
export function scriptArguments(workspace: string, file: string): string[] {
  const text = readFileSync(join(workspace, file), 'utf8');
  const clean = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  // A script that is given as text has no BASH_SOURCE, but its $0 says the same.
  return clean === text
    ? ['--', file]
    : ['-c', clean.replace(/\$\{BASH_SOURCE(\[0\])?\}|\$BASH_SOURCE\b/g, '${0}'), file];
}
