/** The rows that say where the plan stands, shared by `pawl status` and a run's summary. */
import { NOT_SPLIT } from '../../api/proof-words.ts';
import type { FeatureState, FeatureStatus, Status } from '../../api/status.ts';
import { count, listed, oneLine } from '../../system/text.ts';
import { UNCHECKED } from '../status/phrases.ts';
import { bar } from './bar.ts';
import { waitingBehind } from './requests.ts';
import { accent, bad, bold, dim, facts, row, shortCommit, warning, type Paint } from './style.ts';

const BAR_WIDTH = 20;

export function idsOf(features: FeatureStatus[]): string[] {
  return features.map(({ id }) => oneLine(id));
}

export function featuresRow({ branch, pullRequest, features, passing, total }: Status, width: number): string[] {
  const tally = (state: FeatureState, paint: Paint): string | false => {
    const amount = features.filter((feature) => feature.state === state).length;
    return amount > 0 && paint(`${amount} ${state}`);
  };
  const counts = facts(
    `${width < 60 ? '' : `${bar(passing, total, BAR_WIDTH)} `}${bold(`${passing}/${total} passing`)}`,
    tally('done', dim),
    tally('working', accent),
    tally('blocked', bad),
    tally('claimed', warning),
    tally('skipped', dim),
    tally('todo', dim),
  );
  const criteria = features.flatMap((feature) => feature.criteria ?? []);
  const judged = criteria.filter(({ verdict, cases }) => verdict && cases.length === 0).length;
  const whole = features.filter(({ state, criteria: split }) => state === 'passing' && !split).length;
  const proven = facts(
    criteria.length > judged && `${criteria.length - judged} proven by a case`,
    judged > 0 && `${judged} judged`,
    whole > 0 && dim(`${count(whole, 'check')} ${NOT_SPLIT}`),
  );
  return [
    ...(branch ? row('Branch', facts(oneLine(branch), pullRequest && oneLine(pullRequest.url)), width) : []),
    ...row('Features', total > 0 ? counts : 'no plan yet', width),
    ...(criteria.length + whole > 0 ? row('Criteria', proven, width) : []),
  ];
}

/** Everything that makes "passing" mean less than it seems to, or that holds work up. */
export function caveatRows({ features, deniedHosts, uncheckedCommit }: Status, width: number): string[] {
  const caveat = (label: string, items: string[], meaning: string): string[] =>
    items.length > 0 ? row(label, `${warning(listed(items))}\n${dim(meaning)}`, width) : [];
  const having = (test: (feature: FeatureStatus) => unknown): string[] => idsOf(features.filter(test));
  const skipped = features.filter(({ state }) => state === 'skipped').map(({ id }) => id);
  const stranded = waitingBehind(features)(skipped);
  return [
    ...caveat(
      'Unchecked',
      uncheckedCommit ? [shortCommit(uncheckedCommit)] : [],
      `${UNCHECKED} pawl verify runs them.`,
    ),
    ...caveat(
      'Reworded',
      having(({ reworded }) => reworded),
      'Proven only against earlier criteria.',
    ),
    ...caveat(
      'Claimed',
      having(({ state }) => state === 'claimed'),
      'Marked done, but Pawl has seen no check prove it.',
    ),
    ...caveat(
      'Weak proof',
      having(({ proof }) => proof?.against === 'blank'),
      'The check was seen to fail only against a blank app.',
    ),
    ...caveat(
      'Judged',
      having(({ judged }) => judged?.length),
      "Some criteria rest on a tester's verdict, not on a script.",
    ),
    ...caveat(
      'Flaky',
      having(({ flaky }) => flaky),
      'The check has failed at random.',
    ),
    ...caveat(
      'Stranded',
      stranded.map((id) => oneLine(id)),
      `Waiting for ${count(skipped.length, 'skipped feature')}: ${oneLine(listed(skipped), 400)}.\npawl retry ID undoes a skip.`,
    ),
    ...caveat(
      'Denied',
      deniedHosts.map((host) => oneLine(host)),
      'To allow a host, add it to "allowHosts" in pawl.json.',
    ),
  ];
}
