import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Offer, SessionRequest } from '../../protocol/attached.ts';
import type { Report } from '../../protocol/job.ts';
import { readOffer } from '../../runners/local/offers.ts';
import { UserError } from '../../system/errors.ts';
import { isInside, realPathOf } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { call, type Streams } from './call.ts';

const SAVING_MS = 60_000;

/** A session that `next` has handed out. Each method throws a UserError once it has ended. */
export class AttachedSession {
  readonly #name: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #offer: Offer;

  constructor(name: string, environment = process.env) {
    this.#name = name;
    this.#env = environment;
    const offer = readOffer(name, environment);
    if (!offer) throw this.#ended();
    this.#offer = offer;
  }

  async prompt(): Promise<string> {
    return (await this.#ask({ type: 'prompt' })).text;
  }

  /** Runs a program in the session's sandbox: in `cwd` if that is a folder of the workspace, and else at its top. */
  exec(command: string[], { cwd, ...streams }: Streams & { cwd?: string } = {}): Promise<Answer> {
    const real = cwd && realPathOf(cwd);
    return this.#ask(
      { type: 'exec', command, cwd: real && isInside(real, this.#offer.root) ? real : undefined },
      streams,
    );
  }

  /** A line for each tool, with its input. */
  async tools(): Promise<string> {
    return (await this.#ask({ type: 'tools' })).text;
  }

  tool(name: string, input: Record<string, unknown> = {}): Promise<Answer> {
    return this.#ask({ type: 'tool', name, input });
  }

  /** Resolves when the files are saved. */
  async done(report?: Report): Promise<void> {
    const recorded = report && (await this.tool('report', { ...report }));
    if (recorded?.status) throw new UserError(recorded.text, 'The session goes on. Correct the report.');
    await this.#end('done');
  }

  /** It is offered again with its work so far, and no attempt is charged. */
  giveBack(): Promise<void> {
    return this.#end('give-back');
  }

  async #end(type: 'done' | 'give-back'): Promise<void> {
    await this.#ask({ type });
    for (const deadline = Date.now() + SAVING_MS; readOffer(this.#name, this.#env) && Date.now() < deadline;)
      await sleep(20);
  }

  async #ask(request: SessionRequest, streams?: Streams): Promise<Answer> {
    const reply = await call(this.#offer, request, streams);
    if (!reply) throw this.#ended();
    if (reply.type === 'refusal') throw new UserError(`Session ${this.#name}: ${reply.text}`);
    return reply;
  }

  #ended(): UserError {
    return new UserError(
      `There is no session ${oneLine(this.#name, 60)} now. If it was yours, it has ended, and the work that was in its files by then is kept.`,
      'Change nothing more in its workspace.',
    );
  }
}
