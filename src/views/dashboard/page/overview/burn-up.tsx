import './burn-up.css';
import { useState, type ReactNode } from 'react';
import { formatDuration } from '../../../../system/duration.ts';
import { dollars } from '../../../../system/text.ts';
import type { Overview } from '../../overview.ts';
import { Card, Empty } from '../parts/card.tsx';
import { dayAndTime } from '../parts/time.tsx';

const MOST_GRID_STEPS = 5;

export function BurnUp({ overview }: { overview: Overview }): ReactNode {
  const { burnUp: points, lastEventAt } = overview;
  const [pointer, setPointer] = useState<number>();
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last?.total) {
    return (
      <Card title="Burn-up" flush>
        <Empty>The chart starts when a run has a plan.</Empty>
      </Card>
    );
  }

  // The drawing is 100 by 100 and stretched, so its numbers are also the percentages that place the labels.
  const span = Math.max(1, lastEventAt - first.at);
  const ticks = ticksUpTo(points.reduce((most, { total }) => Math.max(most, total), 0));
  const x = (at: number): number => (100 * (at - first.at)) / span;
  const y = (amount: number): number => 100 - (100 * amount) / ticks.at(-1)!;
  const line = (key: 'total' | 'passing'): string =>
    `M0 ${y(first[key])}${points.map((point) => `H${x(point.at)}V${y(point[key])}`).join('')}H100`;
  const picked = pointer === undefined ? undefined : points.findLast(({ at }) => x(at) <= pointer);

  const aside = picked ? (
    `${dayAndTime(picked.at)} · ${picked.passing} of ${picked.total}${picked.spent > 0 ? ` · ${dollars(picked.spent)}` : ''}`
  ) : (
    <span className="cluster legend">
      <span data-tone="passing">passing</span>
      <span data-tone="skipped">planned</span>
    </span>
  );
  return (
    <Card title="Burn-up" aside={aside}>
      <div
        className="chart"
        role="img"
        aria-label={`From ${first.passing} to ${last.passing} of ${last.total} passing in ${formatDuration(span)}`}
        onPointerLeave={() => setPointer(undefined)}
        onPointerMove={({ clientX, currentTarget }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          setPointer((100 * (clientX - left)) / width);
        }}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <path className="grid" d={ticks.map((tick) => `M0 ${y(tick)}H100`).join('')} />
          <path className="area" d={`${line('passing')}V100H0Z`} />
          <path className="planned" d={line('total')} />
          <path className="passing" d={line('passing')} />
          {picked && <path className="cursor" d={`M${x(picked.at)} 0V100`} />}
        </svg>
        {ticks.map((tick) => (
          <span key={tick} className="tick figure" style={{ top: `${y(tick)}%` }}>
            {tick}
          </span>
        ))}
      </div>
      <div className="time-axis figure">
        <span>{dayAndTime(first.at)}</span>
        <span>{formatDuration(span)}</span>
        <span>{dayAndTime(lastEventAt)}</span>
      </div>
    </Card>
  );
}

/** Round numbers from 0 to `most` or just beyond. */
function ticksUpTo(most: number): number[] {
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(most / MOST_GRID_STEPS)));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => size * MOST_GRID_STEPS >= most)!;
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}
