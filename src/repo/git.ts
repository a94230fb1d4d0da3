import type { StdioOptions } from 'node:child_process';
import { addAbortListener } from 'node:events';
import promiseSpawn from '@npmcli/promise-spawn';
import { killQuietly } from '../system/child.ts';
import { messageOf, UserError } from '../system/errors.ts';

/** Hooks and monitors can be tracked files, which an agent may have written. They must not run outside a sandbox. */
const SAFE = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'].flatMap(
  (setting) => ['-c', setting],
);

/** Set when Pawl is itself called from git, as in a hook. They would point every call at the wrong place. */
const INHERITED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;

export const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export interface GitOptions {
  input?: string | Buffer;
  /** A descriptor to hold open until git is done, even if Pawl is killed first. */
  holding?: number;
  /** Kills git, and the programs through which it reaches a remote. */
  signal?: AbortSignal;
}

export interface GitResult {
  status: number;
  stdout: Buffer;
  stderr: string;
}

/** Calls git in one place, with no shell in between. */
export class Git {
  readonly #cwd: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #holding?: number;

  constructor(cwd: string, env: NodeJS.ProcessEnv, overrides: Record<string, string> = {}, holding?: number) {
    this.#holding = holding;
    this.#cwd = cwd;
    this.#env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !INHERITED.test(name))),
      GIT_LITERAL_PATHSPECS: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
      ...overrides,
    };
  }

  /** The same git, with further variables. */
  with(variables: Record<string, string>, cwd = this.#cwd): Git {
    return new Git(cwd, {}, { ...(this.#env as Record<string, string>), ...variables }, this.#holding);
  }

  /** For calls whose failure is an answer. */
  async try(args: string[], { input, holding = this.#holding, signal }: GitOptions = {}): Promise<GitResult> {
    const stdio = ['pipe', 'pipe', 'pipe', holding ?? 'ignore'] satisfies StdioOptions;
    // In a group of its own, so that Ctrl-C does not stop it half way.
    const placement = { cwd: this.#cwd, env: this.#env, detached: true };
    const git = promiseSpawn('git', [...SAFE, ...args], { ...placement, stdio, stdioString: false });
    const { pid, stdin } = git.process;
    stdin?.on('error', () => {}).end(input);
    const killer = signal && addAbortListener(signal, () => pid && killQuietly(-pid));
    // A failure has the fields of a result too.
    const result = await git.catch((error: Awaited<typeof git>) => error);
    killer?.[Symbol.dispose]();
    if (!pid) throw new UserError(`Pawl cannot run git: ${messageOf(result)}`, 'It needs git 2.38 or newer.');
    return { status: result.code ?? 128, stdout: result.stdout, stderr: String(result.stderr) };
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const { status, stdout, stderr } = await this.try(args, options);
    if (status === 0) return stdout;
    throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The fields of output that was asked for with `-z`. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }
}

/** Input for a command that reads paths with `-z --stdin`. */
export function listOf(paths: string[]): GitOptions {
  return { input: paths.map((path) => `${path}\0`).join('') };
}
