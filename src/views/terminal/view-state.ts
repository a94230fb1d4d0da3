/** What the view knows of the run so far. It grows with the work in progress, and not with the run's length. */
import type { PawlEvent } from '../../model/events.ts';
import { apply } from '../../model/fold.ts';
import { newState, type State } from '../../model/state.ts';
import type { SetbackReason } from '../../model/task/parts.ts';
import { applyToPace, newPace, type Pace } from '../status/eta.ts';

const KEPT_DRAFTS = 5;

export interface ViewState {
  /** Folded from this run's events alone. */
  state: State;
  pace: Pace;
  progress?: { total: number; passing: number; claimed: number };
  /** The features that a planning session has added so far, and the last few of them. */
  drafted?: { step: string; count: number; latest: { id: string; title: string }[] };
  models: Set<string>;
  hasOffered?: boolean;
  /** How often a coder's work was turned back, by reason. */
  caught: Partial<Record<SetbackReason, number>>;
}

export function newViewState(): ViewState {
  return { state: newState(), pace: newPace(), models: new Set(), caught: {} };
}

export function applyToView(view: ViewState, event: PawlEvent): void {
  apply(view.state, event);
  applyToPace(view.pace, event);
  switch (event.type) {
    case 'progress':
      view.progress = event;
      break;
    case 'offered':
      view.hasOffered = true;
      break;
    case 'spent':
      if (event.model) view.models.add(event.model);
      break;
    case 'features': {
      const { count = 0, latest = [] } = view.drafted?.step === event.step ? view.drafted : {};
      view.drafted = {
        step: event.step,
        count: count + event.features.length,
        latest: [...latest, ...event.features].slice(-KEPT_DRAFTS),
      };
      break;
    }
    case 'turned-back':
      if (isCodersWork(view, event.task))
        view.caught[event.setback.reason] = (view.caught[event.setback.reason] ?? 0) + 1;
      break;
    case 'dispute-won':
      for (const reason of event.refunded) view.caught[reason] = Math.max(0, (view.caught[reason] ?? 0) - 1);
      break;
    default:
  }
}

/** A claim that fails its new check is turned back too, but no coder called it done. */
export function isCodersWork({ state }: ViewState, task: string): boolean {
  return !state.tasks.get(task)?.work?.unearned;
}
