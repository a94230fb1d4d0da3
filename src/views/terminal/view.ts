import type { RunResult } from '../../api/build.ts';
import type { PawlEvent } from '../../model/events.ts';
import { eventLines, eventLineOf, sessionLine } from './event-lines.ts';
import { frame } from './frame.ts';
import { opening } from './opening.ts';
import { currentPage, print } from './page.ts';
import type { Output } from './screen.ts';
import { complaint, summary } from './summary.ts';
import { applyToView, newViewState, type ViewState } from './view-state.ts';

const USUAL_ROWS = 24;

export interface View {
  show: (event: PawlEvent) => void;
  /** Without a result, the run never started. */
  close(result?: RunResult): void;
}

export async function openView({ json, projectDir }: { json?: boolean; projectDir?: string }): Promise<View> {
  const complain = (result?: RunResult): void => {
    if (result?.exitStatus === 2) console.error(complaint(result, currentPage(projectDir)));
  };
  if (json) return { show: (event) => print([JSON.stringify(event)]), close: complain };

  const view = newViewState();
  const live = process.stdout.isTTY && process.env.TERM !== 'dumb';
  const output: Output = live ? await openLive(view) : { print, close() {} };
  return {
    show(event) {
      const page = currentPage(projectDir);
      // The opening does not wait for the next drawing, since it must be there before anything starts.
      if (event.type === 'run-started') print(opening(event, page.width));
      const line = !live && event.type === 'agent-started' ? sessionLine(event.step, view) : eventLineOf(event, view);
      if (line) output.print(eventLines(line, event.at, page));
      applyToView(view, event);
    },
    close(result) {
      output.close();
      if (result)
        print(['', ...summary(result, view, currentPage(projectDir)), ...(result.exitStatus === 2 ? [''] : [])]);
      complain(result);
    },
  };
}

async function openLive(view: ViewState): Promise<Output> {
  const { openScreen } = await import('./screen.ts');
  const { stdout } = process;
  return openScreen(stdout, () =>
    frame(view, Date.now(), { width: currentPage().width, rows: stdout.rows || USUAL_ROWS }),
  );
}
