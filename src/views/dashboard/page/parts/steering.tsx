import { createContext, use, useState, type ReactNode } from 'react';
import type { SteeringBody } from '../../../../model/events.ts';
import { messageOf } from '../../../../system/errors.ts';
import { confirmation } from '../../../status/phrases.ts';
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
