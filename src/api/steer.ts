import { setTimeout as sleep } from 'node:timers/promises';
import { isWaiting, post } from '../journal/inbox.ts';
import { Journal } from '../journal/journal.ts';
import { choreOf, nameOf } from '../model/chores.ts';
import type { Steering, SteeringBody } from '../model/events.ts';
import { wordingOf } from '../model/task/resolve.ts';
import { isFinished, isPassing, noSuchFeature } from '../project/project.ts';
import { UserError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { ProjectOptions } from './options.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';

const LONGEST_TEXT = 100_000;
const PATIENCE_MS = 5000;

/**
 * Tells Pawl something, during a run or between runs. `task` is an id as the person would type it. Resolves once the
 * journal has it, and says whether a run is there to act on it.
 */
export async function steer(
  message: SteeringBody,
  options: ProjectOptions = {},
): Promise<{ running: boolean; branch?: string }> {
  const snapshot = await readSnapshot(options);
  const { repository, live } = snapshot;
  if (!repository)
    throw new UserError(
      `${snapshot.directory} is no git repository, so there is nothing to steer.`,
      'Commit the plan first.',
    );
  if (message.type === 'stop' && !live) return { running: false };

  const folder = repository.pawlFolder;
  const { id } = post(folder, validated(message, snapshot));
  for (const deadline = Date.now() + PATIENCE_MS; isWaiting(folder, id) && Date.now() < deadline;) {
    const journal = await Journal.open(folder, 0);
    if (!journal) await sleep(100);
    journal?.takeSteering();
    journal?.close();
  }
  return { running: live, ...(repository.branch && { branch: repository.branch }) };
}

function validated(message: SteeringBody, snapshot: Snapshot): SteeringBody & Pick<Steering, 'wording'> {
  if ('text' in message && !message.text.trim()) throw new UserError(`pawl ${message.type} needs some text.`);
  if ('text' in message && message.text.length > LONGEST_TEXT)
    throw new UserError(
      `That is longer than ${LONGEST_TEXT} characters.`,
      'Commit it as a file, and name the file instead.',
    );
  if (message.type === 'add' && !snapshot.project.plan)
    throw new UserError('There is no plan to add to yet.', 'Type: pawl init');
  if (!('task' in message)) return message;

  const { project, state } = snapshot;
  const feature = project.plan?.byId.get(message.task);
  const named = [...state.tasks].filter(([id]) => id === message.task || nameOf(id) === message.task);
  const task = (named.find(([, { blocked }]) => blocked) ?? named[0])?.[0] ?? feature?.id;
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
