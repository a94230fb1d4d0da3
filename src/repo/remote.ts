import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../system/errors.ts';
import { Git } from './git.ts';
import type { Repository } from './repository.ts';

const REACH_MS = 10_000;
/** A transfer may carry a session that has been paid for, so one dropped connection must not lose it. */
const RETRY_WAITS_MS = [500, 2000];

const HOST = String.raw`(\w[\w.-]*|\[[\da-f:]+\])`;
const USER = String.raw`(\w[\w.-]*@)?`;
/** Paths, URLs and `host:path`. Nothing that git or ssh could take for an option, or for a program to run. */
const ADDRESS = new RegExp(
  String.raw`^((file://)?/.*|(https?|ssh|git)://${USER}${HOST}(:\d+)?/[^@?\s]*|${USER}${HOST}:(?![:-]|//)[^@\s]+)$`,
);

/** The person's settings for their own pushes and fetches must not make these do more than move the refs named. */
const PUSH = ['push', '--quiet', '--force', '--no-follow-tags', '--no-signed', '--no-recurse-submodules'];
const FETCH = ['fetch', '--quiet', '--force', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

/** The remote failed or refused. The message is free of credentials. */
export class RemoteError extends UserError {}

export function isRemoteAddress(text: string): boolean {
  return ADDRESS.test(text);
}

/** A URL without its credentials. Over HTTP the user's name goes too, since hosts accept a token in its place. */
export function addressOf(url: string): string {
  return url.replace(/^(ssh:\/\/[^:/@]+):[^/]*@/, '$1@').replace(/^(https?:\/\/)[^/]*@/, '$1');
}

/** The URL for what a person gave as `--remote`: a URL, a path, or a remote of the repository in `directory`. */
export async function locateRemote(name: string, directory: string, env: NodeJS.ProcessEnv): Promise<string> {
  const git = new Git(directory, env);
  const named = await git.try(['remote', 'get-url', '--', name]);
  const [given, base] = named.status === 0 ? [named.stdout.toString().trim(), directory] : [name, '.'];
  const url = /^[^/]*:/.test(given) ? given : resolve(base, given);
  if (!isRemoteAddress(addressOf(url))) {
    throw new UserError(
      '--remote is no path, and no https, http, ssh, git or file URL.',
      'Give one such as git@example.com:team/app.git. Percent-encode any special characters in a password.',
    );
  }
  await new Remote(git, url).list('refs/pawl', AbortSignal.timeout(REACH_MS));
  return url;
}

/** Removes the ref of a commit that is only passing through, and returns the commit. */
export async function takeRef(repository: Repository, ref: string): Promise<string | undefined> {
  const commit = await repository.resolve(ref);
  if (commit) await repository.git.try(['update-ref', '-d', ref]);
  return commit;
}

/** The repository through which commits travel between machines. */
export class Remote {
  /** Safe to print, and to send to another machine. */
  readonly address: string;
  readonly #git: Git;
  readonly #url: string;

  constructor(git: Git, url: string) {
    this.address = addressOf(url);
    this.#git = git;
    this.#url = url;
  }

  /** The refs at any depth under `folder`. */
  async list(folder: string, signal: AbortSignal): Promise<string[]> {
    const listing = await this.#call('read', ['ls-remote', '--refs'], [`${folder}/*`], signal, []);
    const refs = listing.split('\n').map((line) => line.slice(line.indexOf('\t') + 1));
    return refs.filter((ref) => ref.startsWith(`${folder}/`));
  }

  /** Sets each of the remote's refs to a revision, or removes it if it has none. */
  async push(updates: [ref: string, revision?: string][], signal: AbortSignal): Promise<void> {
    const refspecs = updates.map(([ref, revision = '']) => `${revision}:${ref}`);
    if (refspecs.length > 0) await this.#call('push to', PUSH, refspecs, signal);
  }

  /** `strict` refuses malformed objects, such as a tree that holds `.git`. Old histories often have harmless ones. */
  async fetch(refs: [remote: string, local: string][], signal: AbortSignal, { strict = false } = {}): Promise<void> {
    const refspecs = refs.map((pair) => pair.join(':'));
    const command = strict ? ['-c', 'fetch.fsckObjects=true', ...FETCH] : FETCH;
    if (refspecs.length > 0) await this.#call('fetch from', command, refspecs, signal);
  }

  async #call(
    verb: string,
    command: string[],
    refs: string[],
    signal: AbortSignal,
    [wait, ...waits] = RETRY_WAITS_MS,
  ): Promise<string> {
    const { status, stdout, stderr } = await this.#git.try([...command, '--', this.#url, ...refs], { signal });
    if (status === 0) return stdout.toString();
    if (wait !== undefined && (await sleep(wait, true, { signal }).catch(() => false)))
      return this.#call(verb, command, refs, signal, waits);
    const reason = this.#redact(stderr.trim()) || 'It does not answer.';
    throw new RemoteError(`git cannot ${verb} the remote ${this.address}:\n${reason}`);
  }

  /** git leaves credentials out of most of its messages, but ssh and the server make no such promise. */
  #redact(text: string): string {
    const [, secret] = /^\w+:\/\/(?:[^:/]*:)?([^/]+)@/.exec(this.#url) ?? [];
    return secret && this.#url !== this.address ? text.replaceAll(secret, '***') : text;
  }
}
