import type { ReactNode } from 'react';
import type { FeatureState } from '../../../../api/status.ts';
import type { Tone } from '../../../status/outcomes.ts';
import { Icon } from './icon.tsx';

/** In the order to show them. */
export const STATE_NAMES: Record<FeatureState, string> = {
  passing: 'Passing',
  done: 'Done',
  working: 'Working',
  blocked: 'Blocked',
  claimed: 'Claimed',
  skipped: 'Skipped',
  todo: 'To do',
};

export function tally(features: { state: FeatureState }[]): [FeatureState, number][] {
  return (Object.keys(STATE_NAMES) as FeatureState[])
    .map((state): [FeatureState, number] => [state, features.filter((feature) => feature.state === state).length])
    .filter(([, amount]) => amount > 0);
}

const MOST_STUCK: FeatureState[] = ['blocked', 'skipped', 'working', 'todo', 'claimed', 'passing', 'done'];

export function stuckFirst<T extends { state: FeatureState }>(features: T[]): T[] {
  return features.toSorted((a, b) => MOST_STUCK.indexOf(a.state) - MOST_STUCK.indexOf(b.state));
}

export function Mark({ tone, label }: { tone: Tone; label?: string }): ReactNode {
  return (
    <span className="mark" data-tone={tone}>
      <Icon name={tone} />
      {label && <span className="unseen">{label}: </span>}
    </span>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      <Icon name={tone} />
      {children}
    </span>
  );
}
