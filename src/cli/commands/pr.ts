import { pullRequest } from '../../api/pull-request/pull-request.ts';
import { oneLine } from '../../system/text.ts';
import type { Flags } from '../flags.ts';
import { interruptSignal } from '../interrupt.ts';

export async function prCommand({ json, ...options }: Flags & { codeOnly?: boolean; sandbox: boolean }): Promise<void> {
  const result = await pullRequest({ ...options, signal: interruptSignal() });
  const { branch, commit, opened, url } = result;
  const said = `Pushed ${commit.slice(0, 7)} to ${branch}, and ${opened ? 'opened a draft' : 'updated its'} pull request: ${url}`;
  console.log(json ? JSON.stringify(result) : oneLine(said, Infinity));
}
