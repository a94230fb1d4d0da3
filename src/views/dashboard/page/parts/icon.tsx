import type { ReactNode } from 'react';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';

/** Each state has a shape of its own, so that colour is never the only sign. */
const PATHS = {
  passing: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  done: 'M3.5 8.4l3 3 6-6.6',
  working: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  blocked: `${RING}M5.9 5.9l4.2 4.2m0-4.2-4.2 4.2`,
  question: `${RING}M6.3 6.4C6.5 4.3 9.8 4.5 9.7 6.5 9.7 7.7 8 7.7 8 8.9M8 11.2v.01`,
  claimed: `${RING}M8 4.9v3.5M8 11v.01`,
  skipped: `${RING}M5.3 8h5.4`,
  todo: RING,
  add: 'M8 3v10M3 8h10',
  less: 'M3 8h10',
  note: 'M2.5 3h11v8h-6l-3 2.5V11h-2Z',
  stop: 'M4 4h8v8H4Z',
  theme: `${RING}M8 2v12M10.2 2.5v11M12.2 4v8`,
  download: 'M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10',
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}
