import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Job, SessionJob } from '../../jobs/job.ts';
import { shipped } from '../../package.ts';
import { DEPENDENCY_FOLDERS, INIT_FILE, NOTES_FILE } from '../../project/layout.ts';
import { Checkout } from '../../repo/checkout.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { emptyFolder } from '../../system/files.ts';
import { parseLine } from '../../system/json-lines.ts';
import type { Lock } from '../../system/lock.ts';
import { endProcesses } from '../../system/processes.ts';
import { WORKER_MARK, type Setting } from '../../worker/protocol.ts';
import { dropUntrustedDependencies } from './dependencies.ts';
import { WorkerProcess } from './worker-process.ts';

/** The kinds never share a workspace, so no agent touches the gate's, and a blank app does not cool a warm one. */
export type SlotKind = 'session' | 'gate' | 'proof' | 'blank';

export interface Site {
  repository: Repository;
  sandbox: Sandbox;
  /** Files that `copy` hands over, which must never land. */
  copied: string[];
  env: NodeJS.ProcessEnv;
}

/** Named by variables, so that no `pkill -f node` in the job matches the shells around the worker. */
const START_WORKER = 'exec "$PAWL_RUNTIME" "$PAWL_PROGRAM"';
/** Keeps git from removing the checks folder, which would take its read-only mount with it. */
const MOUNT_KEEPER = '.pawl-mount';

type Unsaved = Pick<SessionJob, 'commit' | 'ref' | 'role' | 'planFile' | 'checksFolder'>;

/** A workspace that is reused from job to job, and the worker that waits in it for the next one. */
export class Slot {
  readonly #kind: SlotKind;
  readonly #folder: string;
  readonly #lock: Lock;
  readonly #site: Site;
  readonly #workspace: string;
  readonly #checkout: Checkout;
  #next?: { checksFolder: string; worker: Promise<WorkerProcess> };

  constructor(kind: SlotKind, folder: string, lock: Lock, site: Site) {
    this.#kind = kind;
    this.#folder = folder;
    this.#lock = lock;
    this.#site = site;
    this.#workspace = join(folder, 'workspace');
    this.#checkout = new Checkout(site.repository, this.#workspace, join(folder, 'git'), site.copied, site.env);
  }

  /** Where the job's sockets are. */
  get temporary(): string {
    return join(this.#site.sandbox.folder, basename(this.#folder));
  }

  /** Starts the next worker ahead of its job, which hides the time that a sandbox and Node take to start. */
  warm(checksFolder: string): void {
    const worker = this.#startWorker(checksFolder);
    worker.catch(() => {});
    this.#next = { checksFolder, worker };
  }

  async prepare(job: Job): Promise<{ worker: WorkerProcess; setting: Setting }> {
    await this.save();
    if (this.#next && (this.#next.checksFolder !== job.checksFolder || !(await this.#next.worker).alive))
      await this.#dismiss();
    if (!this.#next) this.warm(job.checksFolder);

    const { repository, sandbox } = this.#site;
    const [workspace, folder, checkout] = [this.#workspace, this.#folder, this.#checkout];
    if (job.kind === 'session') {
      await checkout.reset(job.commit);
      const { commit, ref, role, planFile, checksFolder } = job;
      writeFileSync(this.#unsavedFile, JSON.stringify({ commit, ref, role, planFile, checksFolder } satisfies Unsaved));
    } else {
      await checkout.reset(job.commit, {
        names: DEPENDENCY_FOLDERS.map((name) => `${name}/`),
        paths: [`${job.checksFolder}/${MOUNT_KEEPER}`],
      });
      if (this.#kind === 'gate') await dropUntrustedDependencies(job, { repository, checkout, workspace, folder });
    }

    const scratch = join(folder, 'scratch');
    const provided = sandbox.provide(join(scratch, 'home'), join(folder, 'cache'));
    const name = `pawl_${basename(dirname(folder))}_${basename(folder)}`.replace(/\W/g, '_');
    const env = { ...provided.env, TMPDIR: this.temporary, PAWL_JOB: name };
    const worker = await this.#next!.worker;
    this.#next = undefined;
    return { worker, setting: { ...provided, env, workspace, scratch, temporary: this.temporary } };
  }

  /** A sandbox's processes end with it. Without one, they have to be found. */
  async sweep(): Promise<void> {
    if (this.#site.sandbox.sharesLoopback) await endProcesses(`${WORKER_MARK}=${this.#folder}`);
  }

  /** Commits what a session left here, whether it ended just now or was killed with an earlier run. */
  async save(): Promise<void> {
    if (!existsSync(this.#unsavedFile)) return;
    const unsaved = parseLine<Unsaved>(readFileSync(this.#unsavedFile, 'utf8'));
    // The project may have been deleted and made anew in the same place.
    if (unsaved && (await this.#site.repository.resolve(unsaved.commit))) {
      const always = [unsaved.planFile, unsaved.checksFolder, INIT_FILE, NOTES_FILE];
      await this.#checkout.save(unsaved.commit, unsaved.ref, `What the ${unsaved.role} left`, always);
    }
    rmSync(this.#unsavedFile);
  }

  async close(): Promise<void> {
    await this.#dismiss();
    this.#lock.release();
  }

  get #unsavedFile(): string {
    return join(this.#folder, 'unsaved.json');
  }

  async #dismiss(): Promise<void> {
    const worker = await this.#next?.worker.catch(() => undefined);
    this.#next = undefined;
    worker?.kill();
    await worker?.closed;
  }

  async #startWorker(checksFolder: string): Promise<WorkerProcess> {
    const { sandbox, env } = this.#site;
    const cache = join(this.#folder, 'cache');
    mkdirSync(cache, { recursive: true });
    const writable = [this.#workspace, cache, emptyFolder(join(this.#folder, 'scratch')), emptyFolder(this.temporary)];
    const readOnly = this.#kind === 'session' ? [] : [this.#makeChecksFolder(checksFolder)];
    return new WorkerProcess(await sandbox.confine(START_WORKER, { writable, readOnly }), this.#workspace, {
      PATH: env.PATH ?? '',
      PAWL_RUNTIME: process.execPath,
      PAWL_PROGRAM: shipped('dist/worker/main.js'),
      PAWL_RUN: sandbox.folder,
      [WORKER_MARK]: this.#folder,
    });
  }

  /** An earlier job may have left a link in place of any part of the path, and a write here must not follow it. */
  #makeChecksFolder(checksFolder: string): string {
    let path = this.#workspace;
    for (const part of checksFolder.split('/')) {
      path = join(path, part);
      if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) emptyFolder(path);
    }
    if (!lstatSync(join(path, MOUNT_KEEPER), { throwIfNoEntry: false })) writeFileSync(join(path, MOUNT_KEEPER), '');
    return path;
  }
}
