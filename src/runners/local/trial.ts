/** Before a session is paid for, Pawl sees a stub app and the browser work in the sandbox. It remembers that they did. */
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { dirname, join } from 'node:path';
import { shipped } from '../../package.ts';
import type { ChecksJob, ChecksResult, Unable } from '../../protocol/job.ts';
import { writeCommit, type Edit } from '../../repo/commit.ts';
import type { Repository } from '../../repo/repository.ts';
import { SET_UP } from '../../sandbox/requirements.ts';
import { which } from '../../system/files.ts';
import { cacheFolder } from './workspaces.ts';

const SPEC = `import { expect, test } from '@playwright/test';
test('a page opens', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByText('ready')).toBeVisible();
});`;

/** The smallest project that needs everything: a sandbox, a server in it, and a browser that reaches the server. */
export function trialFiles(checksFolder: string): Edit[] {
  return Object.entries({
    'feature_list.json': '[{"id": "trial", "title": "A page opens", "passes": true}]',
    'init.sh': `exec node -e "require('http').createServer((_, reply) => reply.end('ready')).listen(process.env.PORT)"`,
    [`${checksFolder}/trial.spec.ts`]: SPEC,
  }).map(([path, text]) => ({ path, text }));
}

export interface Trial {
  repository: Repository;
  env: NodeJS.ProcessEnv;
  sandboxed: boolean;
  browser?: string;
  checksFolder: string;
  run: (job: ChecksJob) => Promise<ChecksResult>;
}

/** Nothing if all is well, or if the trial was interrupted. */
export async function tryTheMachine(trial: Trial): Promise<Unable | undefined> {
  const { repository, checksFolder } = trial;
  const memory = join(cacheFolder(trial.env), 'trials', fingerprintOf(trial));
  if (existsSync(memory)) return undefined;

  const commit = await writeCommit(repository, { message: 'A trial', parents: [], edits: trialFiles(checksFolder) });
  const checks = [{ file: `${checksFolder}/trial.spec.ts`, retries: 1 }];
  const job = { id: 'trial', commit, branch: commit, checksFolder, checkTimeout: 120_000, checks, failFast: true };
  const result = await trial.run({ ...job, kind: 'checks', folder: '', expect: 'pass' });
  if (result.kind === 'interrupted') return undefined;
  if (result.kind === 'ran' && result.results[0]?.status === 'passed') {
    mkdirSync(dirname(memory), { recursive: true });
    writeFileSync(memory, '');
    return undefined;
  }

  const advice =
    process.platform === 'darwin'
      ? "macOS's sandbox does not let Chromium start. Run Pawl in a Linux virtual machine, as its README shows."
      : `To install what is missing, ${SET_UP.replace('Type', 'type')}`;
  const detail = result.kind === 'ran' ? result.results[0]?.output : result.detail;
  const where = trial.sandboxed ? 'in the sandbox' : 'on this machine';
  return {
    kind: 'unable',
    detail: `A stub app and the browser do not work ${where}, so no session was started.\n${detail}\n${advice}`,
    lasting: true,
  };
}

/** Changes with anything that the trial depends on. */
function fingerprintOf({ env, sandboxed, browser }: Trial): string {
  const programs = [process.execPath, browser, which('bwrap', env), which('socat', env), shipped('bin/worker.js')];
  const stamps = programs.map((path) => path && [path, statSync(path).mtimeMs]);
  return hash('sha256', JSON.stringify([release(), sandboxed, stamps])).slice(0, 16);
}
