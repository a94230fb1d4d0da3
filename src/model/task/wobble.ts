/** A check that passed only at a second try is evidence. It is compared on both trees before anyone is excused. */
import { blobOf, type Project } from '../../project/project.ts';
import type { CheckResult, Findings } from '../../protocol/job.ts';
import type { EventBody } from '../events.ts';
import { FLAKY_TIMES, quirksOf, type State } from '../state.ts';
import { quirksIn } from '../suite.ts';
import type { ResolvedTask } from './resolve.ts';

export type Explanation =
  /** It counts as this failure. */
  | { kind: 'failure'; failure: CheckResult }
  /** With `again`, another check was the cause, so the rest of the run says little and is repeated. */
  | { kind: 'quirk'; events: EventBody[]; again?: boolean };

/** A check that is known to fail at random would tell nothing. */
export function needsInquiry({ file, quirk }: CheckResult, tip: Project, state: State): boolean {
  return quirk !== undefined && quirksOf(state, file, blobOf(tip, file)).flaky < FLAKY_TIMES;
}

/** `here` is the inquiry with the work. `there` is the one without, for a check that the branch has in this version. */
export function explainWobble(
  { tip, state, members }: { tip: Project; state: State; members: ResolvedTask[] },
  wobble: CheckResult,
  here: CheckResult,
  there?: Findings,
): Explanation {
  const { file } = wobble;
  const found = here.findings!;
  const isNew = (check?: string): boolean => members.some((member) => member.check === check);
  const fails = (how: string, status: CheckResult['status'] = 'failed'): Explanation => ({
    kind: 'failure',
    failure: { ...wobble, status, quirk: undefined, output: `Error: ${how}\n${here.output}` },
  });
  const compared = there ? ', and does not on the branch' : '';

  if (found.died && !there?.died) return fails(`The app exits while this check runs${compared}.`);
  // Failing once in a series is chance. Failing from the second run on is a check that cannot be repeated.
  const isRandomThere = there && (there.fresh > 0 || there.repeated === 1);
  if (found.fresh > 1 && !isRandomThere) {
    const isUntried = members.some(({ checkFiles }) => checkFiles.some(({ path }) => path === file));
    return fails(
      `The check passes only some of the time${there ? ', and always on the branch' : ''}.`,
      isUntried ? 'invalid' : 'failed',
    );
  }
  if (there && there.repeated === 0 && !there.died) {
    if (found.repeated > 1) return fails(`The check fails once the app has been used${compared}.`);
    if (found.crowded && !there.crowded && !isNew(found.disturber))
      return fails(`The check fails while others use the app${compared}.`);
  }

  const { disturber } = found;
  // One that a second check disturbs is itself the odd one out.
  if (disturber && !state.disturbed.has(file)) {
    const event: EventBody = { type: 'check-collides', check: disturber, blob: blobOf(tip, disturber), disturbs: file };
    return { kind: 'quirk', events: [event], again: true };
  }
  const isRandom = found.fresh > 0 || found.repeated === 1 || isRandomThere;
  const quirk = isRandom ? 'flaky' : found.repeated > 0 || found.crowded ? 'collides' : wobble.quirk;
  return { kind: 'quirk', events: quirksIn([{ ...wobble, quirk }], tip) };
}
