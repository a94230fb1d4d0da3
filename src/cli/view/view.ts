import type { PawlEvent } from '../../journal/events.ts';
import type { RunResult } from '../../run/build.ts';
import { frame } from './frame.ts';
import { newsLines, newsOf, sessionNews } from './news.ts';
import { opening } from './opening.ts';
import { currentPage, print } from './page.ts';
import { applyToScene, newScene, type Scene } from './scene.ts';
import type { Output } from './screen.ts';
import { complaint, summary } from './summary.ts';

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

  const scene = newScene();
  const live = process.stdout.isTTY && process.env.TERM !== 'dumb';
  const output: Output = live ? await openLive(scene) : { print, close() {} };
  return {
    show(event) {
      const page = currentPage(projectDir);
      // The opening does not wait for the next drawing, since it must be there before anything starts.
      if (event.type === 'run-started') print(opening(event, page.width));
      const news = !live && event.type === 'agent-started' ? sessionNews(event.step, scene) : newsOf(event, scene);
      if (news) output.print(newsLines(news, event.at, page));
      applyToScene(scene, event);
    },
    close(result) {
      output.close();
      if (result)
        print(['', ...summary(result, scene, currentPage(projectDir)), ...(result.exitStatus === 2 ? [''] : [])]);
      complain(result);
    },
  };
}

async function openLive(scene: Scene): Promise<Output> {
  const { openScreen } = await import('./screen.ts');
  const { stdout } = process;
  return openScreen(stdout, () =>
    frame(scene, Date.now(), { width: currentPage().width, rows: stdout.rows || USUAL_ROWS }),
  );
}
