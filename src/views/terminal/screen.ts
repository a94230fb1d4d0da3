import { createLogUpdate } from 'log-update';
import { FRAME_MS } from './frame.ts';
import { columnsOf } from './layout.ts';

/** Where a run's lasting lines go. */
export interface Output {
  print(lines: string[]): void;
  close(): void;
}

/** Keeps a frame under the lasting lines. It writes on a timer, so a burst of events costs one drawing. */
export function openScreen(stream: NodeJS.WriteStream, frame: () => string[]): Output {
  // A hidden cursor would stay hidden if Pawl were killed.
  const update = createLogUpdate(stream, { showCursor: true });
  let pending: string[] = [];
  let drawn: string[] = [];

  const draw = (next: string[]): void => {
    // log-update patches only the lines that differ, which goes wrong when the frame's height changes.
    if (pending.length > 0 || next.length !== drawn.length) update.clear();
    // log-update's own `persist` would cut these to the terminal's height.
    if (pending.length > 0) stream.write(`${pending.join('\n')}\n`);
    if (next.length > 0) update(next.join('\n'));
    [pending, drawn] = [[], next];
  };

  // A terminal that gets narrower folds the frame onto more rows than log-update knows of.
  const resize = (): void => {
    const folds = drawn.map((line) => Math.max(0, Math.ceil(columnsOf(line) / (stream.columns || Infinity)) - 1));
    update.clear();
    stream.moveCursor(0, -folds.reduce((sum, rows) => sum + rows, 0));
    stream.clearScreenDown();
    draw(frame());
  };

  const timer = setInterval(() => draw(frame()), FRAME_MS).unref();
  stream.on('resize', resize);
  return {
    print: (lines) => void pending.push(...lines),
    close() {
      clearInterval(timer);
      stream.off('resize', resize);
      draw([]);
    },
  };
}
