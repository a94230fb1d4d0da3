import type { ProjectOptions, RunOptions } from '../api/options.ts';

/** The flags that every command takes. */
export interface Flags extends Pick<ProjectOptions, 'projectDir' | 'plan' | 'branch'> {
  json?: boolean;
}

/** Flags are named as the settings are, and the settings' own schema checks their values. */
export interface RunFlags extends Flags, Omit<RunOptions, 'agent' | 'brief'> {
  agent?: string;
  detach?: boolean;
  ui?: boolean;
  port?: number;
  /** Files or folders, unlike the library's option of this name. */
  brief?: string | string[];
}
