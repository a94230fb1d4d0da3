import type { CheckAttempt } from '../checks/kind.ts';

/** With a step's title after it, the name of the attachment that shows the page as that step ended. */
export const STEP_PICTURE = 'step: ';

/** How the worker sets up one run of Playwright, through the variable `PAWL_SUITE`. */
export interface SuiteOptions {
  workspace: string;
  checksFolder: string;
  /** In the order to run them. */
  files: string[];
  /** The path of a tsconfig. */
  imports: string;
  output: string;
  url: string;
  browserArguments: string[];
  timeout: number;
  width: number;
  stopAtFailure: boolean;
  /** Of each case. */
  screenshot: boolean;
  trace: boolean;
}

export type FromReporter =
  | { type: 'loaded' }
  | { type: 'attempt'; attempt: CheckAttempt }
  | { type: 'no-browser'; detail: string }
  | { type: 'done' };

export function suiteOptions(): SuiteOptions {
  return JSON.parse(process.env.PAWL_SUITE!) as SuiteOptions;
}
