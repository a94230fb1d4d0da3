import { existsSync, mkdirSync, readdirSync, readFileSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { credentialFor } from '../../agents/credentials.ts';
import { UserError } from '../../errors.ts';
import type {
  ChecksJob,
  ChecksResult,
  Ending,
  Job,
  ResultOf,
  SessionJob,
  SessionResult,
  Unable,
} from '../../jobs/job.ts';
import type { Repository } from '../../repo/repository.ts';
import { ModelRelay } from '../../sandbox/model-relay.ts';
import { cannotStart } from '../../sandbox/requirements.ts';
import { Sandbox, type SandboxOptions } from '../../sandbox/sandbox.ts';
import type { Settings } from '../../settings/schema.ts';
import { lockWithin, tryLock } from '../../system/lock.ts';
import type { Runner, Watcher } from '../runner.ts';
import { Lull } from './lull.ts';
import { PortSharing } from './port-sharing.ts';
import { Slot, UNSAVED_FILE, type Site, type SlotKind } from './slot.ts';
import { cacheFolder, workspacesOf } from './workspaces.ts';

const LEAST_FREE_BYTES = 16_000_000;

export interface LocalOptions extends Pick<SandboxOptions, 'providers'> {
  repository: Repository;
  /** The folder that `settings` belong to, if that is not the repository's. */
  project?: string;
  settings: Settings;
  sandbox: boolean;
  env: NodeJS.ProcessEnv;
}

/** A worker that ended without a result. */
interface Died {
  kind: 'died';
  detail: string;
}

/** Carries out jobs on this machine, each in a sandbox of its own. */
export class LocalRunner implements Runner {
  readonly #site: Site;
  readonly #folder: string;
  readonly #slots = new Map<string, Slot>();
  readonly #idle: Record<SlotKind, Slot[]> = { session: [], gate: [], proof: [], blank: [] };
  readonly #watchers = new Set<Watcher>();
  readonly #ports = new PortSharing();
  readonly #lull = new Lull();

  private constructor(site: Site) {
    this.#site = site;
    this.#folder = workspacesOf(site.repository, site.env);
    // All jobs share one proxy, so any running job can carry the news.
    site.sandbox.onDenied = (host) => this.#watchers.values().next().value?.emit({ type: 'host-denied', host });
    if (!site.sandbox.sharesLoopback) this.#ports.learn(false);
  }

  static async open({
    repository,
    project = repository.root,
    settings,
    sandbox: enabled,
    providers,
    env,
  }: LocalOptions): Promise<LocalRunner> {
    const missing = settings.copy.find((path) => !existsSync(join(project, path)));
    if (missing)
      throw new UserError(
        `pawl.json says to copy ${missing}, and there is no such file.`,
        'Create it, or take it out of "copy".',
      );
    const npmrc = join(repository.root, '.npmrc');
    const sandbox = await Sandbox.open({
      enabled,
      providers,
      settings,
      env,
      project,
      // A session that could name a registry could open a way out to any host.
      npmrc:
        existsSync(npmrc) && !(await repository.lastChangedByPawl('.npmrc')) ? readFileSync(npmrc, 'utf8') : undefined,
      private: [project, repository.root, repository.commonFolder, cacheFolder(env)],
      readable: repository.objectStores(),
    });
    return new LocalRunner({ repository, sandbox, copied: settings.copy, env });
  }

  async run<J extends Job>(job: J, watcher: Watcher): Promise<ResultOf<J>> {
    this.#watchers.add(watcher);
    try {
      const result = this.#ports.during<SessionResult | ChecksResult>(() =>
        job.kind === 'session' ? this.#holdSession(job, watcher) : this.#runChecks(job, watcher),
      );
      return (await result) as ResultOf<J>;
    } finally {
      this.#watchers.delete(watcher);
    }
  }

  async salvage(): Promise<void> {
    for (const name of readdirSync(this.#folder).filter((entry) => entry.startsWith('session-'))) {
      if (!existsSync(join(this.#folder, name, UNSAVED_FILE))) continue;
      // A call to git may have outlived the killed run, and still hold the workspace.
      (await lockWithin(join(this.#folder, name, 'lock'), 2000))?.release();
      const slot = this.#claim('session', name);
      if (!slot) continue;
      await slot.recover();
      this.#idle.session.unshift(slot);
    }
  }

  expect(sessions: number, checksFolder: string): void {
    const slots = Array.from({ length: sessions }, () => this.#lease('session'));
    for (const slot of slots) slot.warm(checksFolder);
    this.#idle.session.push(...slots.reverse());
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#slots.values(), (slot) => slot.close()));
    await this.#site.sandbox.close();
  }

  async #holdSession(job: SessionJob, watcher: Watcher): Promise<SessionResult> {
    const { env, sandbox } = this.#site;
    const credential = credentialFor(job.agent, env);
    const giveUp = new AbortController();
    const signal = AbortSignal.any([watcher.signal, giveUp.signal]);
    const relay = credential && new ModelRelay(credential, await sandbox.dispatcher(), signal, () => giveUp.abort());
    const began = Date.now();
    let outage: Promise<Unable | undefined> | undefined;
    const onAppFailed = (detail: string): void => {
      outage = this.#registryOutage(began, detail);
      void outage.then((unable) => unable && giveUp.abort());
    };
    try {
      const result = await this.#carryOut(job, 'session', { emit: watcher.emit, signal }, { relay, onAppFailed });
      const { ending, report } = 'ending' in result ? result : { ending: endingOf(result), report: undefined };
      if (watcher.signal.aborted && ending.kind !== 'finished') return { ending: { kind: 'interrupted' }, report };
      // Whatever the agent made of it, a session whose last model call failed did not finish.
      return { ending: this.#fullDisk() ?? relay?.trouble ?? (await outage) ?? ending, report };
    } finally {
      relay?.close();
    }
  }

  async #runChecks(job: ChecksJob, watcher: Watcher): Promise<ChecksResult> {
    const kind = ({ pass: 'gate', fail: 'proof', 'fail-blank': 'blank' } as const)[job.expect];
    const began = Date.now();
    let result = await this.#carryOut(job, kind, watcher);
    // Once may be the doing of the machine, or of a registry that stumbled. Twice, it is the code's.
    const doubtful =
      result.kind === 'died' ||
      (result.kind === 'app-failed' && this.#site.sandbox.registriesUsed(began, result.detail).length > 0);
    if (doubtful && !watcher.signal.aborted) result = await this.#carryOut(job, kind, watcher);
    if (watcher.signal.aborted) return { kind: 'interrupted' };
    if (result.kind === 'died') result = { kind: 'app-failed', detail: result.detail };

    const failures = result.kind === 'ran' ? result.results.filter(({ status }) => status !== 'passed') : [];
    if (result.kind !== 'app-failed' && failures.length === 0) return result;
    const output = result.kind === 'app-failed' ? result.detail : failures.map((failure) => failure.output).join();
    return this.#fullDisk() ?? (await this.#registryOutage(began, output)) ?? result;
  }

  async #registryOutage(since: number, output: string): Promise<Unable | undefined> {
    const { sandbox } = this.#site;
    for (const registry of sandbox.registriesUsed(since, output)) {
      if (await sandbox.isDown(registry))
        return { kind: 'unable', detail: `The package registry at ${registry.host} is down.`, lasting: false };
    }
    return undefined;
  }

  async #carryOut<J extends Job>(
    job: J,
    kind: SlotKind,
    watcher: Watcher,
    { relay, onAppFailed }: { relay?: ModelRelay; onAppFailed?: (detail: string) => void } = {},
  ): Promise<ResultOf<J> | Died | Unable> {
    if (watcher.signal.aborted) return { kind: 'died', detail: 'Interrupted.' };
    const slot = this.#lease(kind);
    const underWay = this.#lull.after(() => slot.warm(job.checksFolder));
    const { worker, setting } = await slot.prepare(job);
    setting.model = await relay?.open(join(slot.temporary, 'model'));

    let result: ResultOf<J> | undefined;
    await worker.carryOut({ type: 'job', job, setting }, watcher.signal, (message) => {
      if (message.type === 'event') watcher.emit(message.event);
      if (message.type === 'result') result = message.result as ResultOf<J>;
      if (message.type === 'app-failed') onAppFailed?.(message.detail);
      if (message.type === 'app-started' && this.#site.sandbox.sharesLoopback && kind !== 'blank')
        this.#ports.learn(message.fixedPort);
      if (message.type === 'event') underWay();
    });
    underWay();
    relay?.close();
    await slot.finish(job, worker);
    this.#idle[kind].push(slot);

    if (!worker.greeted && !watcher.signal.aborted) {
      return { kind: 'unable', detail: cannotStart(worker.stderr).message, lasting: true };
    }
    return result ?? { kind: 'died', detail: `Something in the job ended its worker.\n${worker.stderr}`.trim() };
  }

  /** The slot that was used last, since its dependencies are the likeliest to be installed already. */
  #lease(kind: SlotKind): Slot {
    let slot = this.#idle[kind].pop();
    for (let index = 0; !slot; index++) slot = this.#claim(kind, `${kind}-${index}`);
    return slot;
  }

  /** Nothing if it is taken, here or by another process such as `pawl verify`. */
  #claim(kind: SlotKind, name: string): Slot | undefined {
    if (this.#slots.has(name)) return undefined;
    const folder = join(this.#folder, name);
    mkdirSync(folder, { recursive: true });
    const lock = tryLock(join(folder, 'lock'));
    if (lock) this.#slots.set(name, new Slot(kind, folder, lock, this.#site));
    return this.#slots.get(name);
  }

  #fullDisk(): Unable | undefined {
    const { bavail, bsize } = statfsSync(this.#folder);
    return bavail * bsize < LEAST_FREE_BYTES
      ? { kind: 'unable', detail: `The disk that holds ${this.#folder} is full.`, lasting: true }
      : undefined;
  }
}

function endingOf(result: Died | Unable): Ending {
  return result.kind === 'died' ? { kind: 'crashed', detail: result.detail } : result;
}
