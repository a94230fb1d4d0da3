import { useId, useRef, type ReactNode } from 'react';
import type { Overview } from '../../overview.ts';
import { Icon } from '../parts/icon.tsx';
import { useSteering } from '../parts/steering.tsx';
import { TextForm } from '../parts/text-form.tsx';

const WORDS = {
  add: { name: 'Add', title: 'Add to the plan', placeholder: 'What else should it do?' },
  note: { name: 'Note', title: 'Leave a note', placeholder: 'What should they know?' },
  stop: { name: 'Stop', title: 'Stop the run', placeholder: '' },
};

export function Controls({ overview: { running, stopping } }: { overview: Overview }): ReactNode {
  return (
    <>
      <Control type="add">
        The initializer turns this into features.
        {(!running || stopping) && ' It waits for the next pawl run.'}
      </Control>
      <Control type="note">
        Later sessions get this in their briefing, and running ones if their agent allows it.
      </Control>
      {running && !stopping && (
        <Control type="stop">Pawl finishes what is running, and then exits. The same command goes on later.</Control>
      )}
    </>
  );
}

function Control({ type, children }: { type: keyof typeof WORDS; children: ReactNode }): ReactNode {
  const { name, title, placeholder } = WORDS[type];
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { send, refusal } = useSteering();
  const submit = async (text = ''): Promise<boolean> => {
    const taken = await send(type === 'stop' ? { type } : { type, text });
    if (taken) dialog.current?.close();
    return taken;
  };
  const cancel = (
    <button type="button" onClick={() => dialog.current?.close()}>
      Cancel
    </button>
  );
  return (
    <>
      <button aria-label={name} onClick={() => dialog.current?.showModal()}>
        <Icon name={type} />
        <span className="wide-only">{name}</span>
      </button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <div className="stack tight">
          <h2 id={heading}>{title}</h2>
          <p className="muted">{children}</p>
          {refusal}
          {type === 'stop' ? (
            <div className="cluster">
              <button className="primary" onClick={() => submit()}>
                {title}
              </button>
              {cancel}
            </div>
          ) : (
            <TextForm label={title} placeholder={placeholder} rows={4} action="Send" onSubmit={submit}>
              {cancel}
            </TextForm>
          )}
        </div>
      </dialog>
    </>
  );
}
