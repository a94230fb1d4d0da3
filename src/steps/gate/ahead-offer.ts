import type { Context } from '../../engine/context.ts';
import { choreOf } from '../../model/chores.ts';
import type { Tested } from '../../model/task/blame.ts';
import type { Check, JobEvent } from '../../protocol/job.ts';

/** Offers a batch to sessions as `context.ahead`, from the moment that its own checks have passed until its verdict. */
export class AheadOffer {
  /** Its candidates and those before it. It never settles for a batch that is not offered. */
  readonly promising: Promise<string[]>;
  readonly #context: Context;
  #passed!: (tested: Tested) => void;
  #own: string[] = [];
  #isOver = false;

  constructor(context: Context, before: Promise<string[]>) {
    this.#context = context;
    const passed = new Promise<Tested>((resolve) => (this.#passed = resolve));
    this.promising = Promise.all([before, passed]).then(([earlier, { tip, members }]) => {
      const tasks = [...earlier.filter((id) => context.state.tasks.has(id)), ...members.map(({ id }) => id)];
      if (this.#isOver) return new Promise(() => {});
      this.#own = members.map(({ id }) => id);
      context.ahead = { project: tip, tasks };
      context.wake();
      return tasks;
    });
  }

  /** Returns a listener for the batch's job. */
  watch(tested: Tested, checks: Check[]): (event: JobEvent) => void {
    const untried = new Set(checks.flatMap(({ file, first }) => (first ? file : [])));
    // A chore may change the plan or the set-up. A dispute is not expected to pass.
    if (tested.members.some(({ id, task, repairs }) => choreOf(id) || (task.work!.dispute && !repairs)))
      return () => {};
    if (untried.size === 0) this.#passed(tested);
    return (event) => {
      if (event.type !== 'checked') return;
      if (!event.passed) this.end();
      else if (untried.delete(event.file) && untried.size === 0) this.#passed(tested);
    };
  }

  /** What is behind it stays on offer only if it has landed. */
  end(): void {
    const { ahead, state } = this.#context;
    this.#isOver = true;
    if (!ahead?.tasks.some((id) => this.#own.includes(id))) return;
    const tasks = ahead.tasks.filter((id) => !this.#own.includes(id));
    const hasLanded = !this.#own.some((id) => state.tasks.has(id));
    this.#context.ahead = hasLanded && tasks.length > 0 ? { ...ahead, tasks } : undefined;
  }
}
