import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { shipped } from '../package.ts';
import { emptyFolder } from '../system/files.ts';
import { onLines, sendLine } from '../system/json-lines.ts';
import { pick } from './job-home.ts';
import { proxySettings } from './proxy-settings.ts';

export interface DaemonSetup {
  sandbox: boolean;
  /** Hosts that jobs may reach. */
  hosts: string[];
  /** To remove at the end. */
  folder: string;
  /** Processes that have this in their environment are ended at the end. */
  mark: string;
}

export interface Filesystem {
  denyRead: string[];
  allowRead: string[];
  allowWrite: string[];
  denyWrite: string[];
}

export interface Contact {
  host: string;
  port?: number;
  allowed: boolean;
}

export interface ToDaemon {
  id: number;
  command: string;
  filesystem: Filesystem;
}

export type FromDaemon = Contact | { id: number; command: string } | { id: number; error: string };

/** The shell outlives the daemon, however that ends, and takes the runtime's helper processes with it. */
const TETHER = '"$PAWL_RUNTIME" "$PAWL_PROGRAM"; kill -9 0';

/** The handle on a daemon process. */
export class SandboxDaemon {
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #gone: Promise<{ error: string }>;
  readonly #waiting = new Map<number, (answer: { command: string } | { error: string }) => void>();
  #requests = 0;

  constructor(setup: DaemonSetup, env: NodeJS.ProcessEnv, onContact: (contact: Contact) => void) {
    // The runtime protects dotfiles in its working folder by making placeholders, so it gets an empty one.
    const folder = emptyFolder(`${setup.folder}/daemon`);
    this.#process = spawn('/bin/sh', ['-c', TETHER], {
      cwd: folder,
      detached: true,
      env: {
        ...pick(env, ['PATH', 'NODE_EXTRA_CA_CERTS']),
        ...proxySettings(env),
        HOME: folder,
        TMPDIR: folder,
        PAWL_RUNTIME: process.execPath,
        PAWL_PROGRAM: shipped('bin/daemon.js'),
        PAWL_DAEMON: JSON.stringify(setup),
      },
    });
    let stderr = '';
    this.#process.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    this.#process.stdin.on('error', () => {});
    this.#gone = new Promise((resolve) =>
      this.#process.on('exit', () => resolve({ error: `Its daemon ended. ${stderr}` })),
    );
    void this.#gone.then((answer) => this.#waiting.forEach((reply) => reply(answer)));
    onLines<FromDaemon>(this.#process.stdout, (message) =>
      'id' in message ? this.#waiting.get(message.id)?.(message) : onContact(message),
    );
  }

  get alive(): boolean {
    return this.#process.exitCode === null && this.#process.signalCode === null;
  }

  /** A shell command that runs `command` in a sandbox of its own. It can be used any number of times. */
  async wrap(command: string, filesystem: Filesystem): Promise<string> {
    const id = this.#requests++;
    sendLine(this.#process.stdin, { id, command, filesystem } satisfies ToDaemon);
    const answer = await (this.alive
      ? new Promise<{ command: string } | { error: string }>((reply) => this.#waiting.set(id, reply))
      : this.#gone);
    this.#waiting.delete(id);
    if ('error' in answer) throw new Error(answer.error);
    return answer.command;
  }

  async close(): Promise<void> {
    this.#process.stdin.end();
    await this.#gone;
  }
}
