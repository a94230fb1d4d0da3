/** The lines that stay on the screen: one for each event that someone would want to read later. */
import { commandOn } from '../../api/commands.ts';
import { isSteering, type EventOf, type PawlEvent } from '../../model/events.ts';
import type { SetbackReason } from '../../model/task/parts.ts';
import { leftOutPhrases } from '../../protocol/left-out.ts';
import { count, listed, oneLine } from '../../system/text.ts';
import { awaitingAgent } from '../status/phrases.ts';
import { advice, command } from './advice.ts';
import { hang, wrap } from './layout.ts';
import type { Page } from './page.ts';
import { accent, bad, bold, dim, good, named, shortCommit, titled, warning, type Paint } from './style.ts';
import { clock, waitText } from './time.ts';
import { isCodersWork, type ViewState } from './view-state.ts';

export interface EventLine {
  tone: keyof typeof TONES;
  label: string;
  text: string;
  /** A message of Pawl's own, which may suggest a command. */
  more?: string;
  command?: string;
}

const LABEL_WIDTH = 12;
const MOST_JOBS_SUGGESTED = 8;

const TONES = {
  good: ['✓', good],
  bad: ['✗', bad],
  question: ['?', warning],
  warning: ['!', warning],
  info: ['•', accent],
  quiet: ['·', dim],
} satisfies Record<string, [mark: string, paint: Paint]>;

const SETBACKS: Partial<Record<SetbackReason, string>> = {
  crash: 'crashed',
  'time-out': 'timed out',
  unfinished: 'unfinished',
  conflict: 'conflict',
  'no-usable-check': 'bad check',
  'tests-changed': 'tests cut',
};

export function eventLines(line: EventLine, at: number, page: Page): string[] {
  const { tone, label, text, more } = line;
  const [mark, paint] = TONES[tone];
  const body = (width: number): string[] => [
    ...(text ? wrap(text, width) : []),
    ...advice(more ?? '', { ...page, width }),
    ...(line.command ? [command(line.command, page)] : []),
  ];
  return hang(`${dim(clock(at))} ${paint(`${mark} ${label.padEnd(LABEL_WIDTH)}`)} `, body, page.width);
}

/** `view` is as it was before the event. */
export function eventLineOf(event: PawlEvent, view: ViewState): EventLine | undefined {
  if (isSteering(event)) return steering(event);
  return 'task' in event ? taskLine(event, view) : runLine(event, view);
}

/** Without a live view, this is how a reader learns that a session has begun. */
export function sessionLine(step: string, { state }: ViewState): EventLine | undefined {
  const { session, machine } = state.steps.get(step) ?? {};
  if (!session) return undefined;
  const attempt = session.attempt > 1 ? `, attempt ${session.attempt}` : '';
  const names = [session, ...(session.also ?? [])].map(({ task }) => named(task)).join(', ');
  const footing = session.standsOn ? `, on top of ${listed(session.standsOn.map(named), 2)}` : '';
  const text = `${names}${attempt}${footing}${machine ? ` on ${oneLine(machine)}` : ''}`;
  return { tone: 'quiet', label: session.role, text };
}

function taskLine(event: Extract<PawlEvent, { task: string }>, view: ViewState): EventLine | undefined {
  const name = bold(named(event.task));
  const about = (tone: EventLine['tone'], label: string, text: string): EventLine => ({
    tone,
    label,
    text: `${name}: ${text}`,
  });
  switch (event.type) {
    case 'landed':
      return {
        tone: 'good',
        label: 'landed',
        text: `${titled(event.task, event.title)} ${dim(shortCommit(event.commit))}`,
      };
    case 'proved':
      if (!event.proof) return about('quiet', 'seen to fail', dim('the changed checks fail without their features'));
      return event.proof.against === 'before'
        ? about('quiet', 'seen to fail', dim('its check fails without the work'))
        : about('warning', 'weak proof', 'seen to fail only against a blank app');
    case 'turned-back': {
      const { reason, summary } = event.setback;
      const why = oneLine(summary, 300);
      // Whether the work or the check is wrong is not known until the coder has had its say.
      if (reason === 'check' && isCodersWork(view, event.task))
        return about('bad', 'check fails', `turned back, though its coder said done.\n${why}`);
      if (reason === 'regression') return about('bad', 'regression', `turned back before it could land.\n${why}`);
      const mild = reason === 'unfinished' || reason === 'conflict';
      return about(mild ? 'warning' : 'bad', SETBACKS[reason] ?? 'turned back', why);
    }
    case 'reopened': {
      const { summary } = event.setback;
      const told = view.state.tasks.get(event.task)?.setback?.summary === summary;
      return about('bad', 'reopened', told ? 'It is no longer marked as done.' : oneLine(summary, 300));
    }
    case 'disputed':
      return about('info', 'disputed', `A tester will rule on ${oneLine(listed(event.checks), 300)}.`);
    case 'checks-repaired':
      return about('info', 'repaired', oneLine(listed(event.repairs.files.map(({ path }) => path)), 300));
    case 'dispute-won':
      return about(
        'info',
        'dispute won',
        `The fault was in ${oneLine(listed(event.checks), 300)}, and costs no attempt.`,
      );
    case 'second-look-due':
      return about(
        'info',
        'second look',
        `Its coder had read ${oneLine(listed(event.checks), 300)}, so a fresh tester tries other inputs.`,
      );
    case 'tests-compared':
      if (event.comparison.failure === undefined) return undefined;
      return about(
        'warning',
        'tests differ',
        "It fails the project's tests as they were, so a tester must accept its changes to them.",
      );
    case 'tests-accepted':
      return about('info', 'accepted', oneLine(event.text, 300));
    case 'reworded':
      return about(
        'info',
        'reworded',
        event.wording ? 'Its work goes back to a coder.' : 'What was begun under this id is set aside.',
      );
    case 'excused':
      return about('info', 'not to blame', `${oneLine(event.check) || 'The app'} fails without this work too.`);
    case 'asked':
      return {
        ...about('question', 'question', oneLine(event.text, 600)),
        command: commandOn('answer', named(event.task)),
      };
    case 'blocked':
      return { ...about('bad', 'blocked', oneLine(event.text, 300)), command: commandOn('retry', named(event.task)) };
    case 'paused':
      return view.state.steps.get(event.step)?.agentStarted && view.state.steps.get(event.step)?.offered
        ? about('warning', 'comes back', `${oneLine(event.reason)} Its work is kept, and no attempt is charged.`)
        : undefined;
    case 'dropped':
      return about('quiet', 'ended', oneLine(event.text));
    default:
      return undefined;
  }
}

function runLine(event: PawlEvent, view: ViewState): EventLine | undefined {
  switch (event.type) {
    case 'briefed':
      return {
        tone: 'info',
        label: 'new brief',
        text: 'The project has a plan already, so the initializer adds to it.',
      };
    case 'planned':
      return { tone: 'info', label: 'planned', text: shape(event, view.state.run.started?.limits.jobs ?? 1) };
    case 'progress': {
      if (view.progress || event.claimed === 0) return undefined;
      const fate = view.state.run.started?.limits.trustClaims
        ? 'They stay unproven (--trust-claims).'
        : 'A tester will prove each.';
      const text = `${count(event.claimed, 'feature')} claimed: marked done, with no check. ${fate}`;
      return { tone: 'warning', label: 'claims', text };
    }
    case 'spent': {
      // The opening lines could not name a model that the agent chooses itself.
      const { agent = '(' } = view.state.steps.get(event.step)?.session ?? {};
      if (!event.model || agent.includes('(') || view.models.has(event.model)) return undefined;
      return { tone: 'info', label: 'model', text: `${oneLine(agent)} calls ${bold(oneLine(event.model))}.` };
    }
    case 'left-out': {
      const [task = ''] = view.state.steps.get(event.step)?.tasks ?? [];
      const text = `${bold(named(task))}: ${leftOutPhrases(event)
        .map((line) => oneLine(line, Infinity))
        .join('\n')}`;
      return event.total > 0 ? { tone: 'warning', label: 'dropped', text } : undefined;
    }
    case 'waiting':
      return event.instead
        ? { tone: 'warning', label: 'fallback', text: `${oneLine(event.instead)} goes on ${waitText(event, event.at)}` }
        : { tone: 'warning', label: 'waiting', text: waitText(event, event.at) };
    case 'offered':
      return view.hasOffered ? undefined : { tone: 'info', label: 'waiting', text: '', more: awaitingAgent(1) };
    case 'workers':
      return workers(event, view.state.run.workers);
    case 'host-denied': {
      const text = `${bold(oneLine(event.host))}\nTo allow it, add it to "allowHosts" in pawl.json.`;
      return { tone: 'warning', label: 'host denied', text };
    }
    case 'check-flaky':
      return { tone: 'warning', label: 'flaky', text: `${oneLine(event.check)} fails at random. No work is blamed.` };
    case 'check-collides':
      return {
        tone: 'quiet',
        label: 'collides',
        text: `${oneLine(event.check)} ${event.disturbs ? `disturbs ${oneLine(event.disturbs)}, and ` : ''}runs alone from now on.`,
      };
    case 'audited':
      if (event.thorough)
        return { tone: 'quiet', label: 'as a clone', text: dim('Each check passes by itself, on a clean install.') };
      return event.broken && { tone: 'bad', label: 'broken', text: oneLine(event.broken.summary, 300) };
    case 'notice':
      return { tone: 'info', label: 'notice', text: '', more: event.text };
    default:
      return undefined;
  }
}

function shape({ added, total, depth, width }: EventOf<'planned'>, jobs: number): string {
  const size = added === total ? count(total, 'feature') : `${added} more, for ${count(total, 'feature')} in all`;
  if (width <= 1) return `${bold(size)}, to be built one at a time.`;
  const suggested = Math.min(width, MOST_JOBS_SUGGESTED);
  const tip = suggested > jobs ? `\nTo build side by side, run with ${accent(`-j ${suggested}`)}.` : '';
  return `${bold(size)}: up to ${width} at once, longest chain ${depth}.${tip}`;
}

function workers({ machines, problem }: EventOf<'workers'>, before?: EventOf<'workers'>): EventLine | undefined {
  if (problem === before?.problem && machines.join() === before?.machines.join()) return undefined;
  return problem
    ? { tone: 'warning', label: 'workers', text: '', more: problem }
    : { tone: 'info', label: 'workers', text: oneLine(listed(machines, 10), 300) };
}

function steering(event: Extract<PawlEvent, { id: string }>): EventLine {
  if (event.type === 'stop') return { tone: 'info', label: 'stopping', text: 'What is running will finish first.' };
  if (event.type === 'withdraw') return { tone: 'info', label: 'withdrawn', text: oneLine(event.message) };
  const words = ['task' in event && bold(named(event.task)), 'text' in event && oneLine(event.text)];
  return { tone: 'info', label: `your ${event.type}`, text: words.filter(Boolean).join(' ') };
}
