import './diff.css';
import { useState, type ReactNode } from 'react';
import type { Diff, FileDiff } from '../../../../repo/show.ts';
import { count } from '../../../../system/text.ts';
import { usePoll } from '../poll.ts';
import { Card, Empty } from './card.tsx';
import { Badge } from './state.tsx';

/** A diff that is longer than this starts as a list of its files. */
const OPEN_LINES = 300;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

interface Props {
  title?: string;
  /** Null for changes that git does not have. */
  load: () => Promise<Diff | null>;
  /** The files and folders whose changes Pawl did not take. */
  dropped?: string[];
}

export function Changes({ title = 'Changes', load, dropped = [] }: Props): ReactNode {
  const { data, problem } = usePoll(load, { once: true });
  const { files = [], filesLeftOut = 0 } = data ?? {};
  const short = files.reduce((sum, { lines }) => sum + lines.length, 0) <= OPEN_LINES;
  const isDropped = (path: string): boolean =>
    dropped.some((one) => (one.endsWith('/') ? path.startsWith(one) : path === one));
  const why = data === null ? 'Not recorded here.' : data ? 'No file changed.' : 'Loading…';
  return (
    <Card title={title} aside={data && count(files.length + filesLeftOut, 'file')} flush>
      {files.length === 0 && <Empty>{problem ?? why}</Empty>}
      {files.map((file) => (
        <File key={file.path} file={file} startsOpen={short} isDropped={isDropped(file.path)} />
      ))}
      {filesLeftOut > 0 && <Empty>Git has {count(filesLeftOut, 'more file')}.</Empty>}
    </Card>
  );
}

function File({ file, startsOpen, isDropped }: { file: FileDiff; startsOpen: boolean; isDropped: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  const { path, counts, lines, linesLeftOut } = file;
  return (
    <details className="file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{path}</code> {isDropped && <Badge tone="skipped">Dropped</Badge>}
        <code className="counts">
          {counts ? <ins>+{counts.added}</ins> : 'binary'} {counts && <del>−{counts.removed}</del>}
        </code>
      </summary>
      {open && <Hunks lines={lines} />}
      {open && linesLeftOut > 0 && <Empty>Git has {count(linesLeftOut, 'more line')}.</Empty>}
    </details>
  );
}

function Hunks({ lines }: { lines: string[] }): ReactNode {
  let next = 0;
  const rows = lines.map((line, index) => {
    const kind = KINDS[line.charAt(0)];
    if (line.startsWith('@@')) next = Number(/\+(\d+)/.exec(line)?.[1]);
    return (
      <div key={index} className={kind} data-number={kind === 'hunk' || kind === 'removed' ? undefined : next++}>
        {line}
      </div>
    );
  });
  return <div className="listing">{rows}</div>;
}

export function Listing({ source }: { source: string }): ReactNode {
  const lines = source.trimEnd().split('\n');
  return (
    <div className="listing">
      {lines.map((line, index) => (
        <div key={index} data-number={index + 1}>
          {line}
        </div>
      ))}
    </div>
  );
}
