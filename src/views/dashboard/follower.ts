import { statSync } from 'node:fs';
import pLimit from 'p-limit';
import type { ProjectOptions } from '../../api/options.ts';
import { openProjectFolder, type ProjectFolder } from '../../api/project-folder.ts';
import { readSnapshot, type Snapshot } from '../../api/snapshot.ts';
import { isLive } from '../../journal/journal.ts';
import { journalFile, readEvents } from '../../journal/read.ts';
import { apply } from '../../model/fold.ts';
import { newState, type State } from '../../model/state.ts';
import { looseProject } from '../../project/load.ts';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../system/errors.ts';
import { applyToPace, newPace, type Pace } from '../status/eta.ts';
import { applyToHistory, newHistory, type History } from '../status/history.ts';

interface Folds {
  state: State;
  history: History;
  pace: Pace;
  /** By step: the features that a planning session has named so far. */
  arrivals: Map<string, { id: string; title: string }[]>;
}

export type ViewState = Snapshot & Folds;

/** Keeps up with a project by reading only what is new. It does nothing while nobody looks. */
export class Follower {
  readonly options: ProjectOptions;
  /** A run is about to make the project, so it is no error that there is none. */
  readonly #expected: boolean;
  readonly #oneAtATime = pLimit(1);
  #folds = newFolds();
  #offset = 0;
  #known?: ProjectFolder & { project: Project };

  constructor(options: ProjectOptions, expected: boolean) {
    this.options = options;
    this.#expected = expected;
  }

  look(): Promise<ViewState> {
    return this.#oneAtATime(async () => {
      const { repository } = this.#known ?? (await openProjectFolder(this.options));
      // The journal first: the branch moves before a landing is recorded, so no feature is ever seen to fall back.
      if (repository) this.#readOn(repository.pawlFolder);
      const commit = await repository?.tip();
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

  async #load(): Promise<ProjectFolder & { project: Project }> {
    try {
      // It stays with the branch whose journal it has been reading.
      const branch = this.options.branch ?? this.#known?.repository?.branch;
      return await readSnapshot({ ...this.options, branch }, this.#folds.state);
    } catch (error) {
      if (!this.#expected || this.#known?.project.plan || !(error instanceof UserError)) throw error;
      const folder = await openProjectFolder(this.options);
      return { ...folder, project: looseProject(folder.settings) };
    }
  }
}

function newFolds(): Folds {
  return { state: newState(), history: newHistory(), pace: newPace(), arrivals: new Map() };
}
