import promiseSpawn from '@npmcli/promise-spawn';
import { UserError } from '../system/errors.ts';
import { which } from '../system/files.ts';
import { excerpt, plain } from '../system/text.ts';
import type { ProjectFolder } from './project-folder.ts';

/** Calls GitHub's own program, with the person's sign-in, and resolves to what it prints. */
export async function gh({ directory, env }: ProjectFolder, args: string[], input = ''): Promise<string> {
  if (!which('gh', env))
    throw new UserError(
      "This needs gh, GitHub's program, which is not on PATH.",
      'Install it, and type: gh auth login',
    );
  const call = promiseSpawn('gh', args, { cwd: directory, env: { ...env, GH_PROMPT_DISABLED: '1', NO_COLOR: '1' } });
  call.process.stdin?.on('error', () => {}).end(input);
  const { stdout } = await call.catch(({ stderr }: { stderr?: string }) => {
    throw new UserError(`gh ${args.slice(0, 2).join(' ')} failed:\n${excerpt(plain(stderr ?? ''), 2000)}`);
  });
  return stdout;
}
