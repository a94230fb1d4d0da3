import { statSync } from 'node:fs';
import pLimit from 'p-limit';
import type { ProjectOptions } from '../../api/options.ts';
import { findRepository, openProjectFolder, type ProjectFolder } from '../../api/project-folder.ts';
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

export interface ViewState extends Snapshot, Folds {
  /** Why the latest commit cannot be read. The project is then the last one that could. */
  unreadable?: string;
}

/** Keeps up with a project by reading only what is new. It does nothing while nobody looks. */
export class Follower {
  readonly options: ProjectOptions;
  /** It is served by a run, which may be about to make the project. So it is no error that there is none. */
  readonly besideRun: boolean;
  readonly #oneAtATime = pLimit(1);
  #folds = newFolds();
  #read = { folder: '', offset: 0 };
  #known?: ProjectFolder & { project: Project };

  constructor(options: ProjectOptions, besideRun: boolean) {
    this.options = options;
    this.besideRun = besideRun;
  }

  look(): Promise<ViewState> {
    return this.#oneAtATime(async () => {
      // A later run may build on another branch, which has a journal of its own.
      const repository = await findRepository(this.options);
      // The journal first: the branch moves before a landing is recorded, so no feature is ever seen to fall back.
      if (repository) this.#readOn(repository.pawlFolder);
      const commit = await repository?.tip();
      const isCurrent =
        this.#known?.repository?.branch === repository?.branch && this.#known?.project.commit === commit;
      const unreadable = this.#known && isCurrent ? undefined : await this.#load();
      const live = Boolean(repository && isLive(repository.pawlFolder, this.#folds.state));
      return { ...this.#known!, ...this.#folds, live, unreadable };
    });
  }

  #readOn(folder: string): void {
    const size = statSync(journalFile(folder), { throwIfNoEntry: false })?.size ?? 0;
    if (folder !== this.#read.folder || size < this.#read.offset)
      [this.#folds, this.#read] = [newFolds(), { folder, offset: 0 }];
    const { state, history, pace, arrivals } = this.#folds;
    this.#read.offset = readEvents(
      folder,
      (event) => {
        apply(state, event);
        applyToHistory(history, event);
        applyToPace(pace, event);
        if (event.type === 'features')
          arrivals.set(event.step, [...(arrivals.get(event.step) ?? []), ...event.features]);
        if (event.type === 'step-ended') arrivals.delete(event.step);
      },
      this.#read.offset,
    );
  }

  /** Resolves to what is wrong, if there is an earlier project to go on showing. */
  async #load(): Promise<string | undefined> {
    try {
      this.#known = await readSnapshot(this.options, this.#folds.state);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (this.#known?.project.plan) return error.message;
      if (!this.besideRun) throw error;
      const folder = await openProjectFolder(this.options);
      this.#known = { ...folder, project: looseProject(folder.settings) };
    }
    return undefined;
  }
}

function newFolds(): Folds {
  return { state: newState(), history: newHistory(), pace: newPace(), arrivals: new Map() };
}
