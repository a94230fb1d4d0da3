import { statSync } from 'node:fs';
import pLimit from 'p-limit';
import { UserError } from '../errors.ts';
import { isLive } from '../journal/journal.ts';
import { journalFile, readEvents } from '../journal/read.ts';
import { apply } from '../journal/fold.ts';
import { newState, type State } from '../journal/state.ts';
import { looseProject } from '../project/load.ts';
import type { Project } from '../project/project.ts';
import type { ProjectOptions } from '../run/options.ts';
import { openSite, type Site } from '../run/site.ts';
import { applyToPace, newPace, type Pace } from '../status/eta.ts';
import { applyToHistory, newHistory, type History } from '../status/history.ts';
import { readSnapshot, type Snapshot } from '../status/read.ts';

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
  readonly #oneAtATime = pLimit(1);
  #folds = newFolds();
  #offset = 0;
  #known?: Site & { project: Project };

  constructor(options: ProjectOptions, expected: boolean) {
    this.options = options;
    this.#expected = expected;
  }

  look(): Promise<Scene> {
    return this.#oneAtATime(async () => {
      const { repository } = this.#known ?? (await openSite(this.options));
      // The journal first: the branch moves before a landing is recorded, so no feature is ever seen to fall back.
      if (repository) this.#readOn(repository.pawlFolder);
      const commit = await repository?.resolve('HEAD');
      if (!this.#known || this.#known.project.commit !== commit) this.#known = await this.#load();
      const live = Boolean(repository && isLive(repository.pawlFolder, this.#folds.state));
      return { ...this.#known, ...this.#folds, live };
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

  async #load(): Promise<Site & { project: Project }> {
    try {
      return await readSnapshot(this.options, this.#folds.state);
    } catch (error) {
      if (!this.#expected || this.#known?.project.plan || !(error instanceof UserError)) throw error;
      const site = await openSite(this.options);
      return { ...site, project: looseProject(site.settings) };
    }
  }
}

function newFolds(): Folds {
  return { state: newState(), history: newHistory(), pace: newPace(), arrivals: new Map() };
}
