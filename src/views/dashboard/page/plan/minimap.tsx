import { useEffect, useState, type PointerEvent, type ReactNode, type RefObject } from 'react';
import type { FeatureRow } from '../../overview.ts';
import { cornerOf, NODE, sizeOf } from './edges.tsx';
import type { Cell } from './layout.ts';

interface Props {
  frame: RefObject<HTMLElement | null>;
  cells: Map<string, Cell>;
  features: FeatureRow[];
  zoom: number;
}

/** The whole graph in small, to point at. The keyboard gets about by the graph's own links. */
export function Minimap({ frame, cells, features, zoom }: Props): ReactNode {
  const { width, height } = sizeOf(cells);
  const [inView, setInView] = useState<Record<'x' | 'y' | 'width' | 'height', number>>();
  useEffect(() => {
    const element = frame.current!;
    const measure = (): void => {
      const { scrollLeft, scrollTop, clientWidth, clientHeight } = element;
      setInView({ x: scrollLeft / zoom, y: scrollTop / zoom, width: clientWidth / zoom, height: clientHeight / zoom });
    };
    measure();
    element.addEventListener('scroll', measure);
    return () => element.removeEventListener('scroll', measure);
  }, [frame, zoom]);

  const goTo = ({ buttons, clientX, clientY, currentTarget }: PointerEvent): void => {
    if (buttons !== 1) return;
    const map = currentTarget.getBoundingClientRect();
    const element = frame.current!;
    element.scrollTo(
      ((clientX - map.left) / map.width) * element.scrollWidth - element.clientWidth / 2,
      ((clientY - map.top) / map.height) * element.scrollHeight - element.clientHeight / 2,
    );
  };
  return (
    <div className="minimap wide-only" aria-hidden>
      <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" onPointerDown={goTo} onPointerMove={goTo}>
        {features.map(({ id, state }) => {
          const { left, top } = cornerOf(cells.get(id)!);
          return <rect key={id} data-tone={state} x={left} y={top} {...NODE} />;
        })}
        <rect className="in-view" {...inView} />
      </svg>
    </div>
  );
}
