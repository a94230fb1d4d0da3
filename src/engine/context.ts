import { setMaxListeners } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Journal } from '../journal/journal.ts';
import { Timings } from '../journal/timings.ts';
import type { Ahead, Rules } from '../model/agenda.ts';
import { isOverBudget, nextWait } from '../model/bounds.ts';
import type { EventBody, WaitKind } from '../model/events.ts';
import { isClosedChore, type State } from '../model/state.ts';
import { commitStyleOf, messageIn, type CommitStyle, type Message } from '../project/commit-style.ts';
import { labelOf } from '../protocol/agents.ts';
import type { CheckedResult, Unable } from '../protocol/job.ts';
import type { Repository } from '../repo/repository.ts';
import { workspacesOf } from '../runners/local/workspaces.ts';
import type { Runner, Watcher } from '../runners/runner.ts';
import { agentFor } from '../settings/agents.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../system/errors.ts';
import { runChecks, type CheckRequest } from './checker.ts';
import type { Head } from './head.ts';
import { watchStep } from './watch-step.ts';

/** About eight minutes in all. A model's limit ends by itself, but a registry that stays down needs a person. */
const CHECK_WAITS = 8;

export interface Services {
  repository: Repository;
  settings: Settings;
  rules: Rules;
  journal: Journal;
  runner: Runner;
  head: Head;
  env: NodeJS.ProcessEnv;
}

/** What the steps of one run share. */
export class Context implements Services {
  readonly repository: Repository;
  readonly settings: Settings;
  readonly rules: Rules;
  readonly journal: Journal;
  readonly runner: Runner;
  readonly head: Head;
  readonly env: NodeJS.ProcessEnv;
  readonly timings: Timings;
  /** Has the coordinator decide again, although no step has ended. */
  wake = (): void => {};
  /** The gate keeps this up to date. */
  ahead?: Ahead;
  #commitStyle?: Promise<CommitStyle>;
  readonly #halt = new AbortController();
  /** By step, for the sessions that are running. */
  readonly #sessions = new Map<string, { stop: AbortController; notes: PassThrough }>();

  constructor(services: Services) {
    ({ repository: this.repository, settings: this.settings, rules: this.rules } = services);
    ({ journal: this.journal, runner: this.runner, head: this.head, env: this.env } = services);
    this.timings = new Timings(workspacesOf(this.repository, this.env));
    setMaxListeners(0, this.#halt.signal);
  }

  get state(): State {
    return this.journal.state;
  }

  /** Aborts when the run has to end now. Its reason is the error, or else the word `interrupted` or `stopped`. */
  get halted(): AbortSignal {
    return this.#halt.signal;
  }

  halt(reason: unknown): void {
    this.#halt.abort(reason);
    this.#interruptPointlessSessions();
  }

  record(...events: EventBody[]): void {
    for (const event of events) {
      this.journal.record(event);
      if (event.type === 'step-ended') this.#sessions.delete(event.step);
      if (event.type === 'spent' || event.type === 'audited') this.#interruptPointlessSessions();
    }
  }

  /** Nothing if the checks were interrupted or could not run. */
  async check(
    step: string,
    request: CheckRequest,
    pointless?: AbortSignal,
    listen?: Watcher['emit'],
  ): Promise<CheckedResult | undefined> {
    const { emit, signal } = this.watch(step, request.checks.length);
    const watcher: Watcher = {
      emit: (event) => (emit(event), listen?.(event)),
      signal: pointless ? AbortSignal.any([signal, pointless]) : signal,
    };
    const result = await runChecks(this.runner, this, { branch: this.head.project.commit, ...request }, watcher);
    if (result.kind === 'unable') this.couldNotRun(result);
    return result.kind === 'unable' || result.kind === 'interrupted' ? undefined : result;
  }

  /** In the repository's own style, which is found once. */
  async commitMessage(message: Message): Promise<string> {
    this.#commitStyle ??= commitStyleOf(this.repository, this.head.project.commit, this.settings);
    const { folder } = this.repository;
    const trailers = message.trailers + (folder && `\nPawl-Folder: ${folder}`);
    return messageIn(await this.#commitStyle, { ...message, trailers });
  }

  takeSteering(): void {
    const known = this.state.notes;
    this.journal.takeSteering();
    for (const { text } of this.state.notes.filter((note) => !known.includes(note)))
      for (const { notes } of this.#sessions.values()) notes.write(text);
    this.#interruptPointlessSessions();
  }

  /** Records what a step's job reports. `checks` is how many it is to run, and nothing for a session. */
  watch(step: string, checks?: number): Watcher {
    const emit = watchStep(this, step, checks);
    if (checks === undefined) {
      this.#sessions.set(step, { stop: new AbortController(), notes: new PassThrough({ objectMode: true }) });
      this.#interruptPointlessSessions();
    }
    return {
      signal: this.#sessions.get(step)?.stop.signal ?? this.halted,
      notes: this.#sessions.get(step)?.notes,
      emit: (event) => {
        try {
          emit(event);
        } catch (error) {
          this.halt(error);
        }
      },
    };
  }

  /** Holds back new sessions or check runs. */
  waitFor(kind: WaitKind, reason: string, until?: number): void {
    const instead =
      kind === 'model' && this.settings.fallback ? labelOf(agentFor(this.settings, 'coder', 'fallback')) : undefined;
    const wait = nextWait(this.state.run, { kind, reason, until, instead }, Date.now());
    if (wait) this.record(wait);
  }

  /** Could not run is never recorded as failed: Pawl waits, or stops and says why. */
  couldNotRun({ detail, lasting }: Unable): void {
    const justStarted =
      this.state.run.landed.length === 0 && this.state.run.coderSessions === 0 && !this.state.run.spent;
    if (lasting || justStarted || (this.state.run.waits.checks?.times ?? 0) >= CHECK_WAITS) {
      throw new UserError(detail, 'No feature was blamed. Run the same command again when that is put right.');
    }
    this.waitFor('checks', detail);
  }

  /** Only sessions cost money, so work that has been paid for still goes through the gate when the budget is spent. */
  #interruptPointlessSessions(): void {
    for (const [step, { stop }] of this.#sessions) {
      const [id = ''] = this.state.steps.get(step)?.tasks ?? [];
      const isUnwanted = this.state.tasks.get(id)?.skipped || isClosedChore(this.state, id);
      if (this.halted.aborted || isOverBudget(this) || isUnwanted) stop.abort();
    }
  }
}
