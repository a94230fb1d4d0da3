import { join } from 'node:path';
import pLimit from 'p-limit';
import { credentialFor } from '../../agents/credentials.ts';
import { budgetUsedBy } from '../../protocol/budget.ts';
import type { ChecksJob, ChecksResult, Job, ResultOf, SessionJob, SessionResult, Unable } from '../../protocol/job.ts';
import { failuresIn, resultsOf } from '../../protocol/results.ts';
import type { Repository } from '../../repo/repository.ts';
import { Meter } from '../../sandbox/relay/meter.ts';
import type { ModelRelay } from '../../sandbox/relay/relay.ts';
import { Sandbox, type SandboxOptions } from '../../sandbox/sandbox.ts';
import type { Settings } from '../../settings/schema.ts';
import { UserError } from '../../system/errors.ts';
import { readIfThere } from '../../system/files.ts';
import type { Runner, Watcher } from '../runner.ts';
import { AttachedJob } from './attached-job.ts';
import { fullDisk, noWorker, registryOutage } from './infrastructure-errors.ts';
import { Pool } from './pool.ts';
import { adviceFor } from './settings-advice.ts';
import type { Shared, SlotKind } from './slot.ts';
import { tryTheMachine } from './trial.ts';
import { cacheFolder, workspacesOf } from './workspaces.ts';

export interface LocalOptions extends Pick<SandboxOptions, 'providers'> {
  repository: Repository;
  /** The folder that `settings` belong to, if that is not the repository's. */
  project?: string;
  settings: Settings;
  sandbox: boolean;
  env: NodeJS.ProcessEnv;
}

/** A worker that ended without a result. */
interface Crashed {
  kind: 'crashed';
  detail: string;
}

/** Carries out jobs on this machine, each in a sandbox of its own. */
export class LocalRunner implements Runner {
  readonly #shared: Shared;
  readonly #sandbox: Sandbox;
  readonly #folder: string;
  readonly #pool: Pool;
  readonly #watchers = new Set<Watcher>();
  /**
   * Where jobs share one loopback, two apps with a fixed port cannot run at once. So jobs take turns until an app has
   * shown that it honours PORT, and again from the moment that one does not.
   */
  readonly #jobs = pLimit(1);
  #trial?: Promise<Unable | undefined>;

  private constructor(shared: Shared) {
    const { repository, sandbox, env } = shared;
    this.#shared = shared;
    this.#sandbox = sandbox;
    this.#folder = workspacesOf(repository, env);
    this.#pool = new Pool(this.#folder, shared);
    // All jobs share one proxy, so any running job can report a denied host.
    sandbox.network.onDenied = (host) => this.#watchers.values().next().value?.emit({ type: 'host-denied', host });
    if (!sandbox.sharesLoopback) this.#jobs.concurrency = Infinity;
  }

  static async open({
    repository,
    project = join(repository.root, repository.folder),
    settings,
    sandbox: enabled,
    providers,
    env,
  }: LocalOptions): Promise<LocalRunner> {
    const stray = settings.copy.find((path) => repository.toRoot(path).startsWith('../'));
    if (stray) throw new UserError(`pawl.json: copy: expected a path inside the project, and ${stray} is not.`);
    const npmrc = readIfThere(join(repository.root, '.npmrc'));
    const sandbox = await Sandbox.open({
      enabled,
      providers,
      settings,
      env,
      project,
      // A session that could name a registry could open a way out to any host.
      npmrc: npmrc && !(await repository.whole.lastChangedByPawl('.npmrc')) ? npmrc : undefined,
      private: [project, repository.root, repository.commonFolder, cacheFolder(env)],
      readable: await repository.objectStores(),
    });
    return new LocalRunner({ repository, sandbox, settings, env });
  }

  async run<J extends Job>(job: J, watcher: Watcher): Promise<ResultOf<J>> {
    this.#watchers.add(watcher);
    try {
      const result = this.#jobs((): Promise<SessionResult | ChecksResult> =>
        job.kind === 'session' ? this.#runSession(job, watcher) : this.#runChecks(job, watcher),
      );
      return (await result) as ResultOf<J>;
    } finally {
      this.#watchers.delete(watcher);
    }
  }

  salvage(): Promise<void> {
    return this.#pool.salvage();
  }

  async close(): Promise<void> {
    this.#pool.close();
    await this.#sandbox.close();
  }

  /** Once for all sessions, unless it fails or is interrupted. */
  async #tryTheMachine({ checksFolder }: SessionJob, { signal }: Watcher): Promise<Unable | undefined> {
    const { repository, env, sandbox } = this.#shared;
    const run = async (job: ChecksJob): Promise<ChecksResult> => {
      const result = await this.#carryOut(job, 'blank', { signal, emit: () => {} });
      if (signal.aborted) return { kind: 'interrupted' };
      return result.kind === 'crashed' ? { kind: 'app-failed', detail: result.detail } : result;
    };
    const { enabled: sandboxed, browser } = sandbox;
    const unable = await (this.#trial ??= tryTheMachine({
      repository: repository.whole,
      env,
      sandboxed,
      browser,
      checksFolder,
      run,
    }));
    if (unable || signal.aborted) this.#trial = undefined;
    return unable;
  }

  async #runSession(job: SessionJob, watcher: Watcher): Promise<SessionResult> {
    const { network } = this.#sandbox;
    const credential = credentialFor(job.agent, this.#shared.env);
    const unfit = job.needsBrowser && (await this.#tryTheMachine(job, watcher));
    if (unfit) return { ending: unfit };

    const giveUp = new AbortController();
    const signal = AbortSignal.any([watcher.signal, giveUp.signal]);
    const meter = new Meter(credential !== undefined, (cost) => {
      watcher.emit({ type: 'cost', ...cost });
      // A run on another machine would stop it only after further paid calls.
      if (budgetUsedBy(cost) >= (job.budget ?? Infinity)) giveUp.abort();
    });
    const relay =
      credential &&
      new (await import('../../sandbox/relay/relay.ts')).ModelRelay({
        credential,
        dispatcher: await network.dispatcher(),
        meter,
        closed: signal,
        giveUp: () => giveUp.abort(),
      });
    const began = Date.now();
    let outage: Promise<Unable | undefined> | undefined;
    const onAppFailed = (detail: string): void => {
      outage = registryOutage(network, began, detail);
      void outage.then((unable) => unable && giveUp.abort());
    };
    try {
      const result = await this.#carryOut(job, 'session', { ...watcher, signal }, { relay, meter, onAppFailed });
      const { ending, report }: SessionResult = 'ending' in result ? result : { ending: result };
      if (watcher.signal.aborted && ending.kind !== 'finished') return { ending: { kind: 'interrupted' }, report };
      // Whatever the agent made of it, a session whose last model call failed did not finish.
      return { ending: relay?.trouble ?? (await outage) ?? ending, report };
    } finally {
      await relay?.close();
    }
  }

  async #runChecks(job: ChecksJob, watcher: Watcher): Promise<ChecksResult> {
    const { network } = this.#sandbox;
    const kind = ({ pass: 'gate', fail: 'proof', 'fail-blank': 'blank' } as const)[job.expect];
    const began = Date.now();
    let result = await this.#carryOut(job, kind, watcher);
    // The machine or a registry may fail once, so only a second failure is blamed on the code.
    const doubtful =
      result.kind === 'crashed' ||
      (result.kind === 'app-failed' && network.registriesUsed(began, result.detail).length > 0);
    if (doubtful && !watcher.signal.aborted) result = await this.#carryOut(job, kind, watcher);
    if (watcher.signal.aborted) return { kind: 'interrupted' };
    if (result.kind === 'crashed') result = { kind: 'app-failed', detail: result.detail };

    const failures = failuresIn(resultsOf(result));
    if (result.kind !== 'app-failed' && failures.length === 0) return result;
    const output = result.kind === 'app-failed' ? result.detail : failures.map((failure) => failure.output).join();
    return (await registryOutage(network, began, output)) ?? result;
  }

  async #carryOut<J extends Job>(
    job: J,
    kind: SlotKind,
    watcher: Watcher,
    { relay, meter, onAppFailed }: { relay?: ModelRelay; meter?: Meter; onAppFailed?: (detail: string) => void } = {},
  ): Promise<ResultOf<J> | Crashed | Unable> {
    if (watcher.signal.aborted) return { kind: 'crashed', detail: 'Interrupted.' };
    const slot = this.#pool.lease(kind);
    const since = Date.now();
    const { worker, provisions } = await slot.prepare(job);
    provisions.model = await relay?.open(join(slot.temporary, 'model'));
    const attached =
      job.kind === 'session' && job.agent.name === 'attached'
        ? new AttachedJob({ ...this.#shared, job, slot, worker, provisions, watcher })
        : undefined;
    provisions.attachment = attached?.attachment;
    let result = undefined as SessionResult | ChecksResult | undefined;
    let appStarted = false;
    await worker.carryOut({ type: 'job', job, provisions }, watcher, (message) => {
      attached?.hear(message);
      if (message.type === 'event') watcher.emit(message.event);
      if (message.type === 'result') result = message.result;
      if (message.type === 'agents-figure') meter?.noteFigure(message.figure);
      appStarted ||= message.type === 'app-started';
      if (message.type === 'app-failed') onAppFailed?.(message.detail);
      if (message.type === 'app-started' && this.#sandbox.sharesLoopback && kind !== 'blank')
        this.#jobs.concurrency = message.fixedPort ? 1 : Infinity;
    });
    await relay?.close();
    // Asked before the slot frees the space that the job took.
    const full = result && isGreen(result) ? undefined : fullDisk(this.#folder);
    if (result && 'kind' in result && result.kind === 'app-failed' && kind === 'gate') {
      const failure = {
        since,
        commit: job.commit,
        folder: job.folder,
        output: result.detail,
        emptySubmodules: slot.lacking,
      };
      result.lacks = await adviceFor({ ...this.#shared, ...failure, variables: Object.keys(provisions.env) });
    }
    await slot.finish(job, worker, appStarted);
    attached?.close();
    this.#pool.release(slot);
    if (full) return full;
    if (!worker.greeted && !watcher.signal.aborted) return noWorker(worker.stderr);
    return (
      (result as ResultOf<J> | undefined) ?? {
        kind: 'crashed',
        detail: `Something in the job ended its worker.\n${worker.stderr}`.trim(),
      }
    );
  }
}

function isGreen(result: SessionResult | ChecksResult): boolean {
  return 'results' in result && result.results.every(({ status }) => status === 'passed');
}
