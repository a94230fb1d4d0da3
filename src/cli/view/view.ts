import type { PawlEvent } from '../../journal/events.ts';
import type { RunResult } from '../../run/run.ts';
import { plain } from '../../text.ts';

export interface View {
  show: (event: PawlEvent) => void;
  /** Without a result, the run never started. */
  close(result?: RunResult): void;
}

export async function openView({ json }: { json?: boolean; projectDir?: string }): Promise<View> {
  return {
    show: (event) => console.log(json ? JSON.stringify(event) : JSON.stringify(event).slice(0, 200)),
    close: (result) =>
      result && (result.exitStatus === 2 ? console.error : json ? () => {} : console.log)(plain(result.message)),
  };
}
