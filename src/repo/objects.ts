import type { ChildProcess } from 'node:child_process';
import type { Git } from './git.ts';

export interface GitObject {
  id: string;
  type: string;
  contents: Buffer;
}

interface Question {
  name: string;
  resolve: (object?: GitObject) => void;
  reject: (error: Error) => void;
}

/** Reads objects by name. A run asks twice a second and a dozen times a feature, so one git process serves it throughout. */
export class Objects {
  readonly #git: Git;
  #reader?: Reader;
  #kept = false;

  constructor(git: Git) {
    this.#git = git;
  }

  /** Nothing for a name that leads nowhere. */
  async get(names: string[]): Promise<(GitObject | undefined)[]> {
    if (!this.#reader?.open) this.#reader = new Reader(this.#git);
    const reader = this.#reader;
    const objects = Promise.all(names.map((name) => reader.ask(name)));
    if (!this.#kept) reader.end();
    return objects;
  }

  /** Until the result is called, one git process answers every question. */
  keep(): () => void {
    this.#kept = true;
    return () => {
      this.#kept = false;
      this.#reader?.end();
    };
  }
}

/** One `git cat-file`, which answers in the order of asking. */
class Reader {
  open = true;
  readonly #process: ChildProcess;
  readonly #questions: Question[] = [];
  #chunks: Buffer[] = [];
  /** Bytes that are still to come of the answer under way. */
  #missing = 0;

  constructor(git: Git) {
    this.#process = git.start(['cat-file', '--batch', '-z', '--follow-symlinks']);
    this.#process.stdout!.on('data', (chunk: Buffer) => this.#receive(chunk));
    let stderr = '';
    this.#process.stderr!.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    const fail = (cause: string): void => {
      this.open = false;
      for (const { reject } of this.#questions.splice(0)) reject(new Error(`git cat-file failed: ${cause}`));
    };
    this.#process.on('error', (error) => fail(error.message)).on('close', () => fail(stderr.trim()));
  }

  ask(name: string): Promise<GitObject | undefined> {
    this.#process.stdin!.write(`${name}\0`);
    return new Promise((resolve, reject) => this.#questions.push({ name, resolve, reject }));
  }

  end(): void {
    this.open = false;
    this.#process.stdin!.end();
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#missing -= chunk.length;
    if (this.#missing > 0) return;
    let bytes = Buffer.concat(this.#chunks);
    this.#missing = 0;
    while (this.#questions[0]) {
      const { length, object } = answerIn(bytes, this.#questions[0].name);
      this.#missing = length - bytes.length;
      if (this.#missing > 0) break;
      this.#questions.shift()!.resolve(object);
      bytes = bytes.subarray(length);
    }
    this.#chunks = [bytes];
  }
}

/** A `length` beyond the end of `bytes` says that the answer is not whole yet. */
function answerIn(bytes: Buffer, name: string): { length: number; object?: GitObject } {
  const start = bytes.indexOf('\n') + 1;
  const [, id, type, size] = /^(?:([\da-f]+) )?(\w+) (\d+)\n/.exec(bytes.toString('latin1', 0, start)) ?? [];
  if (size === undefined) {
    // This is `NAME missing`, and the name may hold line breaks of its own.
    return { length: bytes.indexOf('\n', Buffer.byteLength(name)) + 1 || bytes.length + 1 };
  }
  const end = start + Number(size);
  // Without an id, it is a link that leads out of the repository, in a circle or to nothing.
  return { length: end + 1, object: id ? { id, type: type!, contents: bytes.subarray(start, end) } : undefined };
}
