import type { ReactNode } from 'react';
import { useKept } from '../kept.ts';

interface Props {
  label: string;
  placeholder: string;
  rows: number;
  action: string;
  /** Resolves with whether the text was taken. If not, it stays in the field. */
  onSubmit: (text: string) => Promise<boolean>;
  /** Further buttons. */
  children?: ReactNode;
}

export function TextForm({ label, placeholder, rows, action, onSubmit, children }: Props): ReactNode {
  const [text, setText] = useKept(`draft ${label}`, '');
  return (
    <form
      className="stack tight"
      onSubmit={async (event) => {
        event.preventDefault();
        if (await onSubmit(text)) setText('');
      }}
    >
      <textarea
        aria-label={label}
        placeholder={placeholder}
        rows={rows}
        required
        dir="auto"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
        }}
      />
      <div className="cluster">
        <button className="primary">{action}</button>
        {children}
      </div>
    </form>
  );
}
