import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, lstatSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Attachment } from '../../protocol/attached.ts';
import type { SessionJob } from '../../protocol/job.ts';
import type { FromWorker, Provisions } from '../../protocol/messages.ts';
import { remove } from '../../system/files.ts';
import type { Watcher } from '../runner.ts';
import { offerFolder, saveOffer } from './offers.ts';
import type { Shared, Slot } from './slot.ts';
import type { WorkerProcess } from './worker-process.ts';

interface AttachedJobOptions extends Shared {
  job: SessionJob;
  slot: Slot;
  worker: WorkerProcess;
  provisions: Provisions;
  watcher: Watcher;
}

/** What has to happen outside the sandbox while an attached agent's session is offered, taken and ended. */
export class AttachedJob {
  readonly attachment: Attachment;
  readonly #options: AttachedJobOptions;
  #isTaken = false;

  constructor(options: AttachedJobOptions) {
    const session = `${options.job.role}-${randomBytes(3).toString('hex')}`;
    this.attachment = { session, key: randomUUID(), socket: join(options.slot.temporary, 'attached') };
    this.#options = options;
  }

  hear(message: FromWorker): void {
    const { slot } = this.#options;
    if (message.type === 'listening') this.#offer();
    this.#isTaken ||= message.type === 'event' && message.event.type === 'agent-started';
    if (message.type !== 'result' || !('ending' in message.result)) return;
    if (!this.#isTaken || message.result.ending.kind === 'finished') slot.takeBack();
  }

  close(): void {
    remove(offerFolder(this.attachment.session, this.#options.env));
  }

  /** The socket is first moved to where the job can neither reach it nor put another in its place. */
  #offer(): void {
    const { job, slot, worker, provisions, watcher, sandbox, env } = this.#options;
    const { session, key, socket: inside } = this.attachment;
    const socket = join(sandbox.folder, session);
    if (existsSync(inside)) renameSync(inside, socket);
    if (!lstatSync(socket, { throwIfNoEntry: false })?.isSocket()) return void worker.kill();
    const { root, workspace } = provisions;
    // Before anyone can take it, in case the run is killed before it hears of that.
    slot.lend();
    saveOffer({ session, key, socket, role: job.role, feature: job.feature, root, workspace }, env);
    watcher.emit({ type: 'offered', session });
  }
}
