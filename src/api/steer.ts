import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { post } from '../journal/inbox.ts';
import { isLive, Journal, readState } from '../journal/journal.ts';
import { choreOf, nameOf } from '../model/chores.ts';
import type { Steering, SteeringBody } from '../model/events.ts';
import { messagesOf, taskOfAddition } from '../model/messages.ts';
import type { State } from '../model/state.ts';
import { wordingOf } from '../model/task/resolve.ts';
import { isFinished, isPassing, noSuchFeature } from '../project/project.ts';
import { UserError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { ProjectOptions } from './options.ts';
import { findRepository } from './project-folder.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';
import { effectOf } from './steering-effect.ts';

const LONGEST_TEXT = 100_000;
const PATIENCE_MS = 5000;

export interface Steered {
  /** Whether a run is there. */
  running: boolean;
  /** What it will do, and when. */
  effect: string;
  branch?: string;
}

type Checked = SteeringBody & Pick<Steering, 'wording'>;

/**
 * Tells Pawl something, during a run or between runs. `task` is an id as the person would type it. Resolves once the
 * journal has it. To say the same again, or to send one `id` twice, has no further effect.
 */
export async function steer(
  { id = randomUUID(), ...body }: SteeringBody & { id?: string },
  options: ProjectOptions = {},
): Promise<Steered> {
  const repository = await findRepository(options);
  if (!repository || !existsSync(repository.pawlFolder)) await readSnapshot(options);
  if (!repository)
    throw new UserError(
      `${resolve(options.projectDir ?? '.')} is no git repository, so there is nothing to steer.`,
      'Commit the plan first.',
    );
  const { pawlFolder: folder, branch } = repository;
  const state = readState(folder);
  const running = isLive(folder, state);
  const saying = (effect: string): Steered => ({ running, effect, ...(branch && { branch }) });
  if (state.heard.has(id) || isRepeat(body, state)) return saying('Pawl has that already.');

  const message = await checked(body, state, running, () => readSnapshot(options, state));
  if (message.type !== 'stop' || running) await deliver(folder, { ...message, id });
  return saying(effectOf(message, state, running));
}

async function deliver(folder: string, steering: Steering): Promise<void> {
  const file = post(folder, steering);
  for (const deadline = Date.now() + PATIENCE_MS; existsSync(file) && Date.now() < deadline;) {
    const journal = await Journal.open(folder, 0);
    if (!journal) await sleep(100);
    journal?.takeSteering();
    journal?.close();
  }
}

function isRepeat(message: SteeringBody, state: State): boolean {
  if (message.type !== 'answer')
    return messagesOf(state).some(
      ({ kind, text, withdrawn }) => kind === message.type && !withdrawn && text === (message as { text: string }).text,
    );
  const { blocked, answers = [] } = state.tasks.get(taskNamed(state, message.task) ?? '') ?? {};
  return !blocked && answers.at(-1)?.answer === message.text;
}

/** Only a message about the plan reads it, so that a typo there or in pawl.json cannot stand in the way of a stop. */
async function checked(
  message: SteeringBody,
  state: State,
  running: boolean,
  read: () => Promise<Snapshot>,
): Promise<Checked> {
  if ('text' in message && !message.text.trim()) throw new UserError(`pawl ${message.type} needs some text.`);
  if ('text' in message && message.text.length > LONGEST_TEXT)
    throw new UserError(
      `That is longer than ${LONGEST_TEXT} characters.`,
      'Commit it as a file, and name the file instead.',
    );
  if (message.type === 'add' && !(await read()).project.plan)
    throw new UserError('There is no plan to add to yet.', 'Type: pawl init');
  if (message.type === 'withdraw') {
    const ids = [...messagesOf(state).map(({ id }) => id), ...(running && state.run.stopping ? ['stop'] : [])];
    if (!ids.includes(message.message))
      throw new UserError(
        `There is no ${oneLine(message.message)} to withdraw. It may have taken effect already.`,
        'To see your notes and additions, type: pawl status',
      );
  }
  return 'task' in message ? aimed(message, await read()) : message;
}

function aimed(message: Extract<SteeringBody, { task: string }>, { project, state }: Snapshot): Checked {
  const feature = project.plan?.byId.get(message.task);
  const task = taskNamed(state, message.task) ?? feature?.id;
  const shown = oneLine(message.task);
  if (!task) throw noSuchFeature(project, message.task);
  if (feature?.id === task && isPassing(project, feature)) {
    throw new UserError(
      `${shown} passes already.`,
      `To have it built again, reword its criteria in ${project.planFile} and commit.`,
    );
  }
  if (feature?.id === task && isFinished(project, feature))
    throw new UserError(
      `${shown} is done already.`,
      `To have it done again, set its "passes" to false in ${project.planFile} and commit.`,
    );
  if (message.type === 'answer' && !state.tasks.get(task)?.blocked) {
    throw new UserError(`${shown} has no open question.`, 'To tell later sessions something, type: pawl note "…"');
  }
  if (message.type === 'skip' && task !== feature?.id && choreOf(task) !== 'add')
    throw new UserError(`${shown} cannot be skipped.`);
  return { ...message, task, wording: feature?.id === task ? wordingOf(feature) : undefined };
}

/** Several tasks may go by one name. The one that needs the person is meant, and else one that they set aside. */
function taskNamed({ tasks }: State, name: string): string | undefined {
  const named = [...tasks].filter(
    ([id]) => id === name || nameOf(id) === name || (choreOf(id) === 'add' && id === taskOfAddition(name)),
  );
  const isOpen = ([, { blocked, skipped }]: (typeof named)[number]): unknown => blocked && !skipped;
  return (named.find(isOpen) ?? named.findLast(([, { skipped }]) => skipped) ?? named[0])?.[0];
}
