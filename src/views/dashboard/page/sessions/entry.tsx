import { memo, type ReactNode } from 'react';
import { toolName } from '../../../../protocol/tools.ts';
import { count, head } from '../../../../system/text.ts';
import type { ReadEntry } from '../../../status/transcript.ts';

const LONGEST_GIST = 200;

export const Entry = memo(({ entry }: { entry: ReadEntry }): ReactNode => {
  const { kind, text, tool = '', failed, result } = entry;
  switch (kind) {
    case 'prompt':
      return <Folded kind={kind} name="Briefing" gist={count(text.split('\n').length, 'line')} text={text} />;
    case 'tool': {
      const input = argumentsOf(text);
      const whole = input.map(([name, value]) => `${name}: ${value}`).join('\n');
      return (
        <div className="call">
          <Folded kind={kind} name={toolName(tool)} gist={input[0]?.[1] ?? ''} text={whole} />
          {result && <Entry entry={result} />}
        </div>
      );
    }
    case 'result':
      return <Folded kind={failed ? 'failure' : kind} name={failed ? 'Failed' : 'Result'} gist={text} text={text} />;
    case 'output':
      return <pre>{text}</pre>;
    case 'pawl':
      return (
        <p className="callout" data-tone="working">
          <strong>Pawl:</strong> {text}
        </p>
      );
    case 'text':
      return <p className="prose">{text}</p>;
  }
});

function Folded({ kind, name, gist, text }: Record<'kind' | 'name' | 'gist' | 'text', string>): ReactNode {
  return (
    <details className="folded" data-kind={kind}>
      <summary className="clip">
        <strong>{name}</strong> <code>{head(gist, LONGEST_GIST)}</code>
      </summary>
      <pre>{text}</pre>
    </details>
  );
}

/** A tool's input is JSON, unless it was cut short for its length. */
function argumentsOf(text: string): [name: string, value: string][] {
  try {
    return Object.entries(JSON.parse(text) as object).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
  } catch {
    return [['input', text]];
  }
}
