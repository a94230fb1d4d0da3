import { createContext, use, useState, type ReactNode } from 'react';
import { messageOf } from '../../../errors.ts';
import type { SteeringBody } from '../../../journal/events.ts';
import { api, bodyOf } from '../client.ts';

export const Announce = createContext<(text: string) => void>(() => {});

interface Steering {
  /** Resolves with whether Pawl took it. */
  send: (message: SteeringBody) => Promise<boolean>;
  /** Why Pawl did not, to be shown beside the control. */
  refusal: ReactNode;
}

export function useSteering(): Steering {
  const announce = use(Announce);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  const send = async (message: SteeringBody): Promise<boolean> => {
    if (busy) return false;
    setBusy(true);
    setProblem(undefined);
    try {
      const { running } = await bodyOf(api.steer.$post({ json: message }));
      announce(confirmation(message, running));
      return true;
    } catch (error) {
      setProblem(messageOf(error));
      return false;
    } finally {
      setBusy(false);
    }
  };
  const refusal = problem && (
    <p className="callout" data-tone="blocked" role="alert">
      {problem}
    </p>
  );
  return { send, refusal };
}

function confirmation({ type }: SteeringBody, running: boolean): string {
  const next = running ? 'The run has it.' : 'It waits for the next pawl run.';
  return {
    add: `Asked for. ${next}`,
    note: 'Noted. Later sessions will see it.',
    answer: `Answered. ${next}`,
    retry: `It has fresh attempts. ${next}`,
    skip: 'Skipped.',
    stop: running ? 'Pawl will finish what is running, and then exit.' : 'Pawl is not running.',
  }[type];
}
