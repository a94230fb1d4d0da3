import pLimit from 'p-limit';
import type { Journal } from '../journal/journal.ts';
import type { EventBody } from '../model/events.ts';
import { loadProject, type Layout } from '../project/load.ts';
import { isClaimed, isPassing, keepsNoCheck, type Project } from '../project/project.ts';
import { Branch, WouldOverwrite } from '../repo/branch.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import { removeLocksOfLanding, untilUnlocked } from '../repo/locks.ts';
import type { Repository } from '../repo/repository.ts';
import { UserError } from '../system/errors.ts';

/** The project at the tip of the branch, kept in step with the person's commits and with Pawl's own. */
export class Head {
  project!: Project;
  readonly #repository: Repository;
  readonly #layout: Layout;
  readonly #journal: Journal;
  readonly #branch: Branch;
  readonly #oneAtATime = pLimit(1);

  constructor(repository: Repository, layout: Layout, journal: Journal) {
    this.#repository = repository;
    this.#layout = layout;
    this.#journal = journal;
    this.#branch = new Branch(repository, journal.lock.fd);
  }

  /** Finishes or takes back a move of the branch that an earlier run was killed in. */
  async recover(signal?: AbortSignal): Promise<void> {
    if (!this.#journal.state.run.ended) this.#repository.removeStaleRefLocks();
    for (const [step, { advancing }] of this.#journal.state.steps) {
      if (!advancing) continue;
      const tip = await this.#branch.tip();
      await removeLocksOfLanding(this.#repository, this.#branch.locks(), advancing.at);
      await this.#untilUnlocked(() => signal?.aborted === true);
      signal?.throwIfAborted();
      await this.#branch.undoPartialAdvance(advancing.from, advancing.to, advancing.at);
      if (tip && (await this.#repository.isAncestor(advancing.to, tip))) {
        const pending = advancing.outcome.filter(
          (event) => event.type !== 'landed' || this.#journal.state.tasks.has(event.task),
        );
        for (const event of pending) this.#journal.record(event);
      }
      this.#journal.record({ type: 'step-ended', step });
    }
  }

  /** `seeds` are the files that a first commit takes over from the person's folder. */
  async open(seeds: Edit[], known?: Project): Promise<void> {
    const tip = await this.#branch.tip();
    const commit =
      tip ??
      (await writeCommit(this.#repository, {
        message: 'An empty project',
        parents: [],
        edits: seeds,
        ref: 'refs/pawl/start',
      }));
    const project = known?.commit === commit ? known : await loadProject(this.#repository, commit, this.#layout);
    this.#adopt({ ...project, unborn: !tip });
    if (this.#branch.isDetached) {
      const text =
        'You are on a detached HEAD, so what lands is on no branch. To keep it on one, stop and type: git switch -c NAME';
      this.#journal.record({ type: 'notice', text });
    }
  }

  /** Notices the person's commits. */
  refresh(): Promise<void> {
    return this.#oneAtATime(async () => {
      const tip = await this.#branch.tip();
      if (tip && tip !== this.project.commit) this.#adopt(await loadProject(this.#repository, tip, this.#layout));
    });
  }

  /** A project at a commit of Pawl's own that descends from `ancestor`. */
  load(commit: string, ancestor: Project): Promise<Project> {
    return loadProject(this.#repository, commit, this.#layout, ancestor);
  }

  /**
   * Moves the branch and records `outcome`, as one change to any decision. False if the person committed first, or if
   * the run was halted while their git was in the way.
   */
  async advance(step: string, from: Project, to: Project, outcome: EventBody[], halted: AbortSignal): Promise<boolean> {
    for (;;) {
      await this.#untilUnlocked(() => halted.aborted || this.#journal.state.run.stopping);
      if (this.#branch.locks().length > 0) {
        if (halted.aborted) return false;
        throw new UserError(
          'Pawl stopped before it could land, since another git is at work. The proven work is kept.',
        );
      }
      const result = await this.#oneAtATime(() => this.#move(step, from, to, outcome));
      if (result !== 'locked') return result === 'moved';
    }
  }

  async #move(step: string, from: Project, to: Project, outcome: EventBody[]): ReturnType<Branch['advance']> {
    const start = from.unborn ? undefined : from.commit;
    this.#journal.record({ type: 'advancing', step, from: start, to: to.commit, outcome });
    const result = await this.#branch.advance(start, to.commit).catch((error: unknown) => {
      // There is nothing to take back, and the next run must not mistake the person's edits for a partial landing.
      if (error instanceof WouldOverwrite) this.#journal.record({ type: 'step-ended', step });
      throw error;
    });
    if (result !== 'moved') return result;
    for (const event of outcome) this.#journal.record(event);
    this.#adopt(to);
    return result;
  }

  #untilUnlocked(isOver: () => boolean): Promise<void> {
    const tell = (text: string): void => this.#journal.record({ type: 'notice', text });
    return untilUnlocked(this.#repository, () => this.#branch.locks(), { tell, isOver });
  }

  #adopt(project: Project): void {
    this.project = project;
    if (!project.plan) return;
    // Chores are never proven, so they are no part of this count.
    const features = project.plan.features.filter((feature) => !keepsNoCheck(project, feature));
    const [passing, claimed] = [isPassing, isClaimed].map(
      (is) => features.filter((feature) => is(project, feature)).length,
    );
    this.#journal.record({ type: 'progress', total: features.length, passing: passing!, claimed: claimed! });
  }
}
