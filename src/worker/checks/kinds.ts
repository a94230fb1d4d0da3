import { browserChecks } from './browser.ts';
import type { CheckKind } from './kind.ts';
import { shellChecks } from './shell.ts';

/** In the order to run them: shell checks are quick to fail. */
export const CHECK_KINDS: CheckKind[] = [shellChecks, browserChecks];

export function kindOf(file: string): CheckKind {
  return CHECK_KINDS.find((kind) => kind.owns(file))!;
}
