import { setTimeout as sleep } from 'node:timers/promises';
import { isLive, readState } from '../../journal/journal.ts';
import { readEvents } from '../../journal/read.ts';
import { nameOf } from '../../model/chores.ts';
import { apply } from '../../model/fold.ts';
import { awaitsAgent, newState, type State, type Step } from '../../model/state.ts';
import type { Role } from '../../protocol/job.ts';
import { readOffer } from '../../runners/local/offers.ts';
import { UserError } from '../../system/errors.ts';
import { listed } from '../../system/text.ts';
import type { ProjectOptions } from '../options.ts';
import { findRepository } from '../project-folder.ts';
import { readSnapshot, statusIn } from '../snapshot.ts';
import type { Status } from '../status.ts';
import { call } from './call.ts';

/** Under the minute after which agents give up on a tool. */
const USUAL_WAIT_MS = 50_000;
/** A run that was started a moment ago has not written its first event yet. */
const START_MS = 3000;
const LOOK_MS = 50;
const LOOKS_A_PULSE = 10;

export interface NextOptions extends Pick<ProjectOptions, 'projectDir' | 'branch' | 'plan' | 'environment'> {
  /** The longest to wait for a session, in milliseconds. */
  wait?: number;
  signal?: AbortSignal;
}

export interface Taken {
  state: 'session';
  session: string;
  role: Role;
  /** Nothing for work that is no feature. */
  feature: string | null;
  workspace: string;
  prompt: string;
}

/** `wait` means ask again. With the others, no run is there to offer a session. */
export type Next = Taken | { state: 'wait' | 'done' | 'needs-you' | 'stopped'; message: string };

/** Takes the session that has waited longest for an attached agent. */
export async function next({ wait = USUAL_WAIT_MS, signal, ...options }: NextOptions = {}): Promise<Next> {
  const { environment = process.env } = options;
  const deadline = Date.now() + wait;
  const folder = await liveFolder(options, Math.min(wait, START_MS));
  const state = newState();
  for (let [looks, offset] = [1, 0]; folder; looks++) {
    offset = readEvents(folder, (event) => apply(state, event), offset);
    const taken = state.run.stopping ? undefined : await take(state, environment);
    if (taken) return taken;
    const isOver = state.run.ended ?? (looks % LOOKS_A_PULSE === 0 && !isLive(folder, state));
    if (isOver || Date.now() >= deadline) break;
    await sleep(LOOK_MS, undefined, { signal });
  }

  const snapshot = await readSnapshot(options);
  const { state: latest, live } = snapshot;
  const isHidden = (step: Step): boolean => awaitsAgent(step) && !readOffer(step.offered!, environment);
  if (live && !latest.run.stopping && [...latest.steps.values()].some(isHidden))
    throw new UserError(
      'A session waits, and only the user who started the run can take it.',
      'Ask as that user, with the same HOME.',
    );
  return withoutSession(statusIn(snapshot));
}

/** The journal's folder, if a run holds it within `patience` milliseconds. */
async function liveFolder(options: ProjectOptions, patience: number): Promise<string | undefined> {
  for (const deadline = Date.now() + patience; ; await sleep(LOOK_MS * 2)) {
    const folder = (await findRepository(options))?.pawlFolder;
    if (folder && isLive(folder, readState(folder))) return folder;
    if (Date.now() >= deadline) return undefined;
  }
}

async function take({ steps }: State, env: NodeJS.ProcessEnv): Promise<Taken | undefined> {
  for (const step of steps.values()) {
    const offer = awaitsAgent(step) ? readOffer(step.offered!, env) : undefined;
    const reply = offer && (await call(offer, { type: 'take' }));
    if (reply?.type !== 'answer') continue;
    const { session, role, feature = null, workspace } = offer!;
    return { state: 'session', session, role, feature, workspace, prompt: reply.text };
  }
  return undefined;
}

function withoutSession({ running, steps, needsYou, lastRun, killedAt }: Status): Next {
  const requests = needsYou.map(
    ({ kind, id, text, command }) => `${id} (${kind}): ${text}\nFor that, type: ${command}`,
  );
  const saying = (...lines: string[]): string => [...lines, ...requests].join('\n');
  if (running) {
    const doing = steps.map(({ kind, tasks, attached }) =>
      `${kind} ${listed(tasks.map(nameOf), 2)} ${attached?.taken ? `(taken as ${attached.session})` : ''}`.trim(),
    );
    const now = doing.length > 0 ? ` At work: ${listed(doing, 10)}.` : '';
    return { state: 'wait', message: saying(`No session is free yet, so ask again.${now}`) };
  }
  if (killedAt) return { state: 'stopped', message: saying('The run was killed. Start it again to go on.') };
  if (!lastRun) throw new UserError('No run has been started here.', 'Type: pawl run --agent attached --detach');
  const { outcome, message } = lastRun;
  if (outcome === 'done' || outcome === 'planned') return { state: 'done', message };
  const needsPerson = ['blocked', 'needs-you', 'same-failure'].includes(outcome);
  return needsPerson
    ? { state: 'needs-you', message: saying('The run has ended, and needs the person.', message) }
    : { state: 'stopped', message: saying('The run has ended.', message) };
}
