import { useId, type ReactNode } from 'react';

interface Props {
  title: ReactNode;
  aside?: ReactNode;
  /** The content runs to the card's edges, as a list of rows does. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, aside, flush, children }: Props): ReactNode {
  const heading = useId();
  return (
    <section className="card" aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        <div className="muted small">{aside}</div>
      </header>
      {flush ? children : <div className="card-body stack tight">{children}</div>}
    </section>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty prose">{children}</p>;
}
