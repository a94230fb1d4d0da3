import { join } from 'node:path';
import type { ChecksJob, ChecksResult } from '../../protocol/job.ts';
import type { Assignment } from '../../protocol/messages.ts';
import { App } from '../app.ts';
import { Workspace } from '../workspace.ts';
import { Inquiry } from './inquiry.ts';
import { AppFailed, CannotRun } from './kind.ts';
import { kindOf } from './kinds.ts';
import { Replay } from './replay.ts';
import { CheckRunner } from './runner.ts';
import { seal } from './seal.ts';

export async function runChecksJob(assignment: Assignment<ChecksJob>): Promise<ChecksResult> {
  const app = await App.for(assignment);
  try {
    const result = await check(assignment, app);
    return assignment.signal.aborted ? { kind: 'interrupted' } : result;
  } catch (error) {
    if (assignment.signal.aborted) return { kind: 'interrupted' };
    if (error instanceof AppFailed) return { kind: 'app-failed', detail: error.message };
    if (error instanceof CannotRun) return { kind: 'unable', detail: error.message, lasting: true };
    throw error;
  } finally {
    await app.close();
  }
}

async function check(assignment: Assignment<ChecksJob>, app: App): Promise<ChecksResult> {
  const { job, provisions } = assignment;
  const opensPages = job.checks.some(({ file }) => kindOf(file).opensPages);
  // The sandbox makes the checks read-only. This is what guards them under --no-sandbox.
  const tampered = seal(join(provisions.workspace, job.checksFolder));
  const refuseTampering = (): void => {
    const file = tampered();
    if (file) throw new AppFailed(`The app changed ${job.checksFolder}/${file}, which it may not do.`);
  };
  const workspace = new Workspace(assignment);
  const afterStart = job.afterStart ?? job.commit;
  const start = async (): Promise<void> => {
    const state = await app.start();
    if (state.kind === 'failed') throw new AppFailed(state.detail);
    refuseTampering();
    const needsPage = job.expect === 'fail-blank' || (job.expect === 'fail' && opensPages);
    if (state.kind === 'no-server' && needsPage) await app.serveBlank();
    workspace.noteReady();
    await workspace.switchTree(job.commit, afterStart);
  };
  const runner = new CheckRunner(assignment, app, async () => {
    await app.stop();
    await workspace.switchTree(afterStart, job.commit);
    await workspace.restore();
    await start();
  });

  await start();
  const wobbler = job.checks.find(({ file }) => file === job.inquiry);
  const results = wobbler
    ? [await new Inquiry(runner, wobbler).run(job.checks.filter((other) => other !== wobbler))]
    : await new Replay(runner, job).run(job.checks);
  refuseTampering();
  return { kind: 'ran', results };
}
