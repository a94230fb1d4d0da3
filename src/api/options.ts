import type { PawlEvent } from '../model/events.ts';
import type { Settings, SettingsFile } from '../settings/schema.ts';

/** Any setting of `pawl.json` can be given here too, and then wins. */
export interface ProjectOptions extends SettingsFile {
  /** The default is the working directory. */
  projectDir?: string;
  /** Builds on this branch, and leaves the checkout alone. Later commands mean it too, unless they name another. */
  branch?: string;
  /** Where keys, `PATH` and `HOME` come from. The default is `process.env`. */
  environment?: NodeJS.ProcessEnv;
}

export interface JobOptions extends ProjectOptions {
  /** False runs agents, the app and the checks with your own rights. */
  sandbox?: boolean;
  /** Interrupts, as Ctrl-C does. */
  signal?: AbortSignal;
}

export interface RunOptions extends JobOptions {
  /** What to build. It is added to the plan, if there is one. The default is the folder's `app_spec.txt`. */
  brief?: string;
  /** Files or folders. */
  briefFile?: string | string[];
  /** The number of a GitHub issue to take as the brief. */
  issue?: number;
  /** Run the initializer, and build nothing. */
  planOnly?: boolean;
  /** Hands jobs to `pawl worker`s through this Redis URL. Commits then travel through the git URL `remote`. */
  queue?: string;
  remote?: string;
  /** Called with every event, in order, once it is in the journal. */
  onEvent?: (event: PawlEvent) => void;
}

export interface Surroundings {
  directory: string;
  env: NodeJS.ProcessEnv;
  warn: (text: string) => void;
}

/** Follows a run for the `notify` setting. The run waits for `finish`. */
export type ListenerClass = new (
  targets: Settings['notify'],
  surroundings: Surroundings,
) => { tell(event: PawlEvent): void; finish(): Promise<void> };
