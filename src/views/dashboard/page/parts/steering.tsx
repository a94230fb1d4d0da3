import { createContext, use, useRef, useState, type ReactNode } from 'react';
import type { SteeringBody } from '../../../../model/events.ts';
import { messageOf } from '../../../../system/errors.ts';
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
  /** If a reply is lost, the same message is sent again under the same id, and counts once. */
  const unconfirmed = useRef<{ text: string; id: string }>(undefined);
  const [problem, setProblem] = useState<string>();

  const send = async (message: SteeringBody): Promise<boolean> => {
    const text = JSON.stringify(message);
    if (unconfirmed.current?.text !== text) unconfirmed.current = { text, id: crypto.randomUUID() };
    setProblem(undefined);
    try {
      announce((await bodyOf(api.steer.$post({ json: { ...message, id: unconfirmed.current.id } }))).effect);
      unconfirmed.current = undefined;
      return true;
    } catch (error) {
      setProblem(messageOf(error));
      return false;
    }
  };
  const refusal = problem && (
    <p className="callout" data-tone="blocked" role="alert">
      {problem}
    </p>
  );
  return { send, refusal };
}

/** Its row may give way to the next one at once, which the second half of a double click must not hit. */
export function SteerButton({
  onPress,
  primary,
  children,
}: {
  onPress: () => unknown;
  primary?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <button
      type="button"
      className={primary ? 'primary' : undefined}
      onClick={({ detail }) => detail <= 1 && onPress()}
    >
      {children}
    </button>
  );
}
