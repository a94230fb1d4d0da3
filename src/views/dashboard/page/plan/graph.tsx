import './graph.css';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { FeatureRow } from '../../overview.ts';
import { keep, recall, useKept } from '../kept.ts';
import { Icon } from '../parts/icon.tsx';
import { Mark, STATE_NAMES } from '../parts/state.tsx';
import { hrefOf } from '../route.ts';
import { useKeptScroll } from '../scroll.ts';
import { cornerOf, Edges, NODE, sizeOf } from './edges.tsx';
import { layOut } from './layout.ts';
import { lineageOf } from './lineage.ts';
import { Minimap } from './minimap.tsx';

const ZOOM_STEP = 1.3;
const MARGIN = 20;

/** With more features than this, lines across the outline are noise, and a screen shows only a part. */
const LARGE = 40;

interface Props {
  features: FeatureRow[];
  /** The others stay in place, faded, so that a search does not redraw the map. */
  matches: FeatureRow[];
  around?: string;
}

export function Graph({ features, matches, around }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const place = `graph ${around}`;
  const [zoom, setZoom] = useKept(`zoom ${place}`, 1);
  useKeptScroll(`frame ${place}`, frame);
  const [pointed, setPointed] = useState<string>();

  const cells = layOut(features);
  const large = features.length > LARGE;
  const size = sizeOf(cells);
  const byId = new Map(features.map((feature) => [feature.id, feature]));
  const matching = new Set(matches.map(({ id }) => id));
  const traced = pointed ?? around;
  const lineage = traced === undefined ? undefined : lineageOf(features, traced);
  const sought = matches.length < features.length ? [...cells.keys()].find((id) => matching.has(id)) : around;

  useEffect(() => {
    // A reader who comes back has scrolled on from there.
    if (recall(`sought ${place}`, '') !== sought)
      frame.current?.querySelector('.sought')?.scrollIntoView({ block: 'center', inline: 'center' });
    keep(`sought ${place}`, sought ?? '');
  }, [place, sought]);

  const fit = (): void => {
    const { clientWidth, clientHeight } = frame.current!;
    setZoom(Math.min(1, (clientWidth - 2 * MARGIN) / size.width, (clientHeight - 2 * MARGIN) / size.height));
  };

  return (
    <section className="card graph" aria-label="Dependencies, from left to right">
      <div ref={frame} className="graph-frame" style={{ padding: MARGIN }}>
        <div className="graph-canvas" style={{ ...size, zoom }}>
          <Edges features={features} cells={cells} lit={lineage} sparse={large} />
          {Array.from(cells, ([id, cell]) => {
            const { title, state } = byId.get(id)!;
            return (
              <a
                key={id}
                className={id === sought ? 'node sought' : 'node'}
                data-tone={state}
                data-faded={!matching.has(id) || undefined}
                data-lit={lineage?.has(id) || undefined}
                style={{ ...NODE, ...cornerOf(cell) }}
                href={hrefOf('feature', { id })}
                title={`${id}: ${title}`}
                onPointerEnter={() => setPointed(id)}
                onPointerLeave={() => setPointed(undefined)}
                onFocus={() => setPointed(id)}
                onBlur={() => setPointed(undefined)}
              >
                <Mark tone={state} label={STATE_NAMES[state]} />
                <span className="grow">
                  <span className="node-line clip">{title}</span>
                  <code className="node-line clip muted">{id}</code>
                </span>
              </a>
            );
          })}
        </div>
      </div>
      {large && <Minimap frame={frame} cells={cells} features={matches} zoom={zoom} />}
      <div className="zoom cluster">
        <span className="grow muted small">Point at a feature to trace all its dependencies.</span>
        <button aria-label="Zoom out" onClick={() => setZoom(Math.max(0.05, zoom / ZOOM_STEP))}>
          <Icon name="less" />
        </button>
        <button aria-label="Zoom in" disabled={zoom === 1} onClick={() => setZoom(Math.min(1, zoom * ZOOM_STEP))}>
          <Icon name="add" />
        </button>
        <button onClick={zoom === 1 ? fit : () => setZoom(1)}>{zoom === 1 ? 'Fit' : 'Full size'}</button>
      </div>
    </section>
  );
}
