import type { EventBody } from '../journal/events.ts';
import type { Journal } from '../journal/journal.ts';
import { loadProject, type Layout } from '../project/load.ts';
import { isClaimed, isPassing, type Project } from '../project/project.ts';
import { Branch, WouldOverwrite } from '../repo/branch.ts';
import { writeCommit, type Edit } from '../repo/commit.ts';
import type { Repository } from '../repo/repository.ts';
import { Turns } from '../system/turns.ts';

/** The project at the tip of the branch, kept in step with the person's commits and with Pawl's own. */
export class Head {
  project!: Project;
  readonly #repository: Repository;
  readonly #layout: Layout;
  readonly #journal: Journal;
  readonly #branch: Branch;
  readonly #turns = new Turns();

  constructor(repository: Repository, layout: Layout, journal: Journal) {
    this.#repository = repository;
    this.#layout = layout;
    this.#journal = journal;
    this.#branch = new Branch(repository, journal.lock.fd);
  }

  /** Finishes or takes back a move of the branch that an earlier run was killed in. */
  async recover(): Promise<void> {
    if (!this.#journal.state.run.ended) this.#repository.removeStaleRefLocks();
    for (const [step, { advancing }] of this.#journal.state.steps) {
      if (!advancing) continue;
      await this.#branch.undoPartialAdvance(advancing.from, advancing.to, advancing.at);
      const tip = await this.#branch.tip();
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
  }

  /** Notices the person's commits. */
  refresh(): Promise<void> {
    return this.#turns.take(async () => {
      const tip = await this.#branch.tip();
      if (tip && tip !== this.project.commit) this.#adopt(await loadProject(this.#repository, tip, this.#layout));
    });
  }

  /** A project at a commit of Pawl's own that descends from `ancestor`. */
  load(commit: string, ancestor: Project): Promise<Project> {
    return loadProject(this.#repository, commit, this.#layout, ancestor);
  }

  /** Moves the branch and records `outcome`, as one change to any decision. False if the person committed first. */
  advance(step: string, from: Project, to: Project, outcome: EventBody[]): Promise<boolean> {
    return this.#turns.take(async () => {
      const start = from.unborn ? undefined : from.commit;
      this.#journal.record({ type: 'advancing', step, from: start, to: to.commit, outcome });
      const moved = await this.#branch.advance(start, to.commit).catch((error: unknown) => {
        // There is nothing to take back, and the next run must not mistake the person's edits for a partial landing.
        if (error instanceof WouldOverwrite) this.#journal.record({ type: 'step-ended', step });
        throw error;
      });
      if (!moved) return false;
      for (const event of outcome) this.#journal.record(event);
      this.#adopt(to);
      return true;
    });
  }

  #adopt(project: Project): void {
    this.project = project;
    if (!project.plan) return;
    const { features } = project.plan;
    const [passing, claimed] = [isPassing, isClaimed].map(
      (is) => features.filter((feature) => is(project, feature)).length,
    );
    this.#journal.record({ type: 'progress', total: features.length, passing: passing!, claimed: claimed! });
  }
}
