import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shipped } from '../../package.ts';
import type { Job, SessionJob } from '../../protocol/job.ts';
import { DEPENDENCY_FOLDERS, INIT_FILE, NOTES_FILE } from '../../protocol/layout.ts';
import { AGENT_MARK, SPARE_GIT_FOLDER, type Provisions } from '../../protocol/messages.ts';
import { Checkout } from '../../repo/checkout.ts';
import type { Repository } from '../../repo/repository.ts';
import { saveWorkspace } from '../../repo/save-workspace.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Settings } from '../../settings/schema.ts';
import { clearFolder, fromRoot, makeRealFolder, readIfThere, reclaim, toRoot } from '../../system/files.ts';
import { matcherOf } from '../../system/globs.ts';
import { parseJson } from '../../system/json-lines.ts';
import type { Lock } from '../../system/lock.ts';
import { endProcesses } from '../../system/processes.ts';
import { BUILD_CACHES } from './build-caches.ts';
import { Dependencies } from './dependencies.ts';
import { workspaceOf } from './folder-copy.ts';
import { WorkerProcess } from './worker-process.ts';

/**
 * The kinds never share a workspace, so that no agent touches the gate's. A proof against a blank app has its own, so
 * that it does not wipe another's installed dependencies.
 */
export type SlotKind = 'session' | 'gate' | 'proof' | 'blank';

/** What all the slots of a runner share. */
export interface Shared {
  sandbox: Sandbox;
  env: NodeJS.ProcessEnv;
  repository: Repository;
  settings: Settings;
}

/** Named by variables, so that no `pkill -f node` in the job matches the shells around the worker. */
const START_WORKER = 'exec "$PAWL_RUNTIME" "$PAWL_PROGRAM"';

/** Keeps git from removing the checks folder, which would take its read-only mount with it. */
const MOUNT_PLACEHOLDER = '.pawl-mount';

/** Exists for as long as the workspace holds a session's work that is in no commit. */
export const UNSAVED_FILE = 'unsaved.json';

/** An attached agent that never ended its session may wake up and edit on, so for this long its workspace is not reused. */
const LENT_MS = 3 * 60 * 60_000;

type Unsaved = Pick<SessionJob, 'commit' | 'ref' | 'role' | 'planFile' | 'checksFolder' | 'allowCommit'> & {
  folder?: string;
};

/** A workspace that is reused from job to job, so that its dependencies stay installed. */
export class Slot {
  readonly kind: SlotKind;
  readonly #folder: string;
  readonly #lock: Lock;
  readonly #shared: Shared;
  readonly #workspace: string;
  readonly #checkout: Checkout;
  readonly #dependencies: Dependencies;
  #recovered?: Promise<void>;

  constructor(kind: SlotKind, folder: string, lock: Lock, shared: Shared) {
    this.kind = kind;
    this.#folder = folder;
    this.#lock = lock;
    this.#shared = shared;
    this.#workspace = workspaceOf(folder);
    this.#checkout = new Checkout({
      ...shared,
      repository: shared.repository.whole,
      workspace: this.#workspace,
      gitFolder: join(folder, 'git'),
      lock: lock.fd,
    });
    this.#dependencies = new Dependencies(this.#checkout, folder);
  }

  /** Where the job's sockets are. */
  get temporary(): string {
    return join(this.#shared.sandbox.folder, basename(this.#folder));
  }

  /** The submodules that its last job had to do without. */
  get lacking(): string[] {
    return this.#checkout.lacking;
  }

  get isLent(): boolean {
    return Date.now() - (lstatSync(this.#lentFile, { throwIfNoEntry: false })?.mtimeMs ?? 0) < LENT_MS;
  }

  lend(): void {
    writeFileSync(this.#lentFile, '');
  }

  takeBack(): void {
    rmSync(this.#lentFile, { force: true });
  }

  /** Ends what a killed run left running here, and saves the work of its session. */
  recover(): Promise<void> {
    return (this.#recovered ??= (async () => {
      if (this.#shared.sandbox.sharesLoopback) await endProcesses(`PAWL_SLOT=${this.#folder}`);
      const unsaved = parseJson<Unsaved>(readIfThere(this.#unsavedFile));
      // The project may have been deleted and made anew in the same place.
      if (unsaved && (await this.#shared.repository.resolve(unsaved.commit)))
        await this.#save(unsaved, this.#agentStartedAt());
    })());
  }

  async prepare(job: Job): Promise<{ worker: WorkerProcess; provisions: Provisions }> {
    await this.recover();
    const [scratch, temporary] = [this.#scratch, this.temporary];
    // The worker starts up while the files are checked out.
    let worker = await this.#startWorker(job);
    try {
      await Promise.all([this.#clear(), this.#despitePermissions(() => this.#checkOut(job))]);
    } catch {
      // An earlier job has left what git cannot remove, so everything goes, dependencies too.
      await worker.kill();
      await Promise.all([this.#clear(), clearFolder(this.#workspace)]);
      await this.#checkOut(job);
      worker = await this.#startWorker(job);
    }
    if (job.kind === 'session') this.#checkout.lend(join(scratch, SPARE_GIT_FOLDER), job.commit);

    const provided = this.#shared.sandbox.provide(join(scratch, 'home'), join(this.#folder, 'cache'));
    const name = `pawl_${basename(dirname(this.#folder))}_${basename(this.#folder)}`.replace(/\W/g, '_');
    const env = { ...provided.env, TMPDIR: temporary, PAWL_JOB: name };
    const [root, workspace] = [this.#workspace, join(this.#workspace, job.folder)];
    return { worker, provisions: { ...provided, env, root, workspace, scratch, temporary } };
  }

  /** After the job's worker has ended. */
  async finish(job: Job, worker: WorkerProcess, appStarted: boolean): Promise<void> {
    // A sandbox's processes end with it. Without one, they have to be found.
    if (this.#shared.sandbox.sharesLoopback) await worker.sweep();
    const since = this.#agentStartedAt();
    await this.#clear();
    if (this.kind === 'gate') await this.#dependencies.afterGate(appStarted);
    if (job.kind !== 'session') return;
    await this.#save(job, since);
    await this.#dependencies.afterSession(job);
  }

  close(): void {
    this.#lock.release();
  }

  get #scratch(): string {
    return join(this.#folder, 'scratch');
  }

  get #unsavedFile(): string {
    return join(this.#folder, UNSAVED_FILE);
  }

  get #lentFile(): string {
    return join(this.#folder, 'lent');
  }

  #clear(): Promise<unknown> {
    return Promise.all([this.#scratch, this.temporary].map(clearFolder));
  }

  #agentStartedAt(): number | undefined {
    return lstatSync(join(this.#scratch, AGENT_MARK), { throwIfNoEntry: false })?.mtimeMs;
  }

  async #startWorker({ folder: project, checksFolder }: Job): Promise<WorkerProcess> {
    const { sandbox, env } = this.#shared;
    const writable = [this.#workspace, join(this.#folder, 'cache'), this.#scratch, this.temporary];
    for (const folder of writable) mkdirSync(folder, { recursive: true });
    const readOnly = this.kind === 'session' ? [] : [this.#makeChecksFolder(toRoot(project, checksFolder))];
    return new WorkerProcess(await sandbox.confine(START_WORKER, { writable, readOnly }), this.#workspace, {
      PATH: env.PATH ?? '',
      PAWL_RUNTIME: process.execPath,
      PAWL_PROGRAM: shipped('bin/worker.js'),
      PAWL_RUN: sandbox.folder,
      PAWL_SLOT: this.#folder,
    });
  }

  /** A job may leave files that git can neither read nor remove. */
  #despitePermissions(work: () => Promise<void>): Promise<void> {
    return work().catch(() => (reclaim(this.#workspace), work()));
  }

  async #checkOut(job: Job): Promise<void> {
    const { commit, folder } = job;
    const layout = this.#layoutOf(job);
    if (job.kind === 'session') {
      const { ref, role, planFile, checksFolder, allowCommit, ignored } = job;
      await this.#checkout.reset(commit, { ...layout, ignored });
      if (folder) makeRealFolder(this.#workspace, folder);
      await this.#dependencies.beforeOther(job);
      const unsaved: Unsaved = { commit, folder, ref, role, planFile, checksFolder, allowCommit };
      return writeFileSync(this.#unsavedFile, JSON.stringify(unsaved));
    }
    const only = {
      names: [...DEPENDENCY_FOLDERS.map((name) => `${name}/`), ...BUILD_CACHES],
      paths: [`${layout.checksFolder}/${MOUNT_PLACEHOLDER}`],
    };
    await this.#checkout.reset(commit, { ...layout, only });
    if (this.kind === 'gate') await this.#dependencies.beforeGate(job);
    if (this.kind === 'proof') await this.#dependencies.beforeOther(job);
  }

  async #save(unsaved: Unsaved, since?: number): Promise<void> {
    const { commit, folder = '', ref, role, planFile, checksFolder, allowCommit = [] } = unsaved;
    const isAllowed = matcherOf(allowCommit);
    await this.#despitePermissions(() =>
      saveWorkspace(this.#checkout, {
        ...this.#layoutOf(unsaved),
        parent: commit,
        ref,
        subject: `What the ${role} left`,
        always: [planFile, checksFolder, INIT_FILE, NOTES_FILE].map((path) => toRoot(folder, path)),
        secrets: this.#shared.sandbox.handouts.secrets(),
        isAllowed: (path) => isAllowed(fromRoot(folder, path)),
        since,
        expectsOutput: role === 'initializer',
      }),
    );
    rmSync(this.#unsavedFile);
  }

  /** With paths from the workspace's root. */
  #layoutOf({ folder = '', checksFolder }: Pick<Unsaved, 'folder' | 'checksFolder'>): {
    checksFolder: string;
    copied: string[];
  } {
    const copied = this.#shared.settings.copy.map((path) => toRoot(folder, path));
    return { checksFolder: toRoot(folder, checksFolder), copied };
  }

  #makeChecksFolder(checksFolder: string): string {
    const path = makeRealFolder(this.#workspace, checksFolder);
    if (!lstatSync(join(path, MOUNT_PLACEHOLDER), { throwIfNoEntry: false }))
      writeFileSync(join(path, MOUNT_PLACEHOLDER), '');
    return path;
  }
}
