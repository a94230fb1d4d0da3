import { statSync } from 'node:fs';
import { UserError } from '../errors.ts';
import { isLive } from '../journal/journal.ts';
import { journalFile, readEvents } from '../journal/read.ts';
import { apply } from '../journal/fold.ts';
import { newState, type State } from '../journal/state.ts';
import { loadProject, looseProject } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import type { ProjectOptions } from '../run/options.ts';
import { openSite, type Site } from '../run/site.ts';
import { applyToPace, newPace, type Pace } from '../status/eta.ts';
import { applyToHistory, newHistory, type History } from '../status/history.ts';
import { readSnapshot, withRememberedPlan, type Snapshot } from '../status/read.ts';
import { Turns } from '../system/turns.ts';

interface Folds {
  state: State;
  history: History;
  pace: Pace;
  /** By step: the features that a planning session has named so far. */
  arrivals: Map<string, { id: string; title: string }[]>;
}

export type Scene = Snapshot & Folds;

/** Keeps up with a project by reading only what is new. It does nothing while nobody looks. */
export class Follower {
  readonly options: ProjectOptions;
  /** A run is about to make the project, so it is no error that there is none. */
  readonly #expected: boolean;
  readonly #turns = new Turns();
  #folds = newFolds();
  #offset = 0;
  #known?: { site: Site; project: Project };

  constructor(options: ProjectOptions, expected: boolean) {
    this.options = options;
    this.#expected = expected;
  }

  look(): Promise<Scene> {
    return this.#turns.take(async () => {
      const { repository } = this.#known?.site ?? (await openSite(this.options));
      // The journal first: the branch moves before a landing is recorded, so no feature is ever seen to fall back.
      if (repository) this.#readOn(repository.pawlFolder);
      const commit = await repository?.resolve('HEAD');
      if (!this.#known || this.#known.project.commit !== commit) this.#known = await this.#load(commit);
      const { site, project } = this.#known;
      const live = Boolean(repository && isLive(repository.pawlFolder, this.#folds.state));
      return { ...site, ...this.#folds, project, live };
    });
  }

  #readOn(folder: string): void {
    const size = statSync(journalFile(folder), { throwIfNoEntry: false })?.size ?? 0;
    if (size < this.#offset) [this.#folds, this.#offset] = [newFolds(), 0];
    const { state, history, pace, arrivals } = this.#folds;
    this.#offset = readEvents(
      folder,
      (event) => {
        apply(state, event);
        applyToHistory(history, event);
        applyToPace(pace, event);
        if (event.type === 'features')
          arrivals.set(event.step, [...(arrivals.get(event.step) ?? []), ...event.features]);
        if (event.type === 'step-ended') arrivals.delete(event.step);
      },
      this.#offset,
    );
  }

  async #load(commit?: string): Promise<{ site: Site; project: Project }> {
    const site = await openSite(this.options);
    const settings = withRememberedPlan(site, this.#folds.state);
    const committed = site.repository && commit ? await loadProject(site.repository, commit, settings) : undefined;
    if (committed?.plan) return { site, project: committed };
    try {
      return { site, project: (await readSnapshot(this.options)).project };
    } catch (error) {
      if (this.#expected && error instanceof UserError) return { site, project: looseProject(settings) };
      throw error;
    }
  }
}

function newFolds(): Folds {
  return { state: newState(), history: newHistory(), pace: newPace(), arrivals: new Map() };
}
