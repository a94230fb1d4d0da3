import { useState, type ReactNode } from 'react';
import { evidenceUrl } from '../client.ts';
import { Icon } from './icon.tsx';

export function isScreenshot(name: string): boolean {
  return !name.endsWith('.zip');
}

/** `when` completes "The app …". */
export function Evidence({ names, when }: { names: string[]; when: string }): ReactNode {
  const screenshots = names.filter(isScreenshot);
  const traces = names.filter((name) => !isScreenshot(name));
  return (
    <>
      {screenshots.length > 0 && (
        <div className="screenshots">
          {screenshots.map((name) => (
            <a key={name} href={evidenceUrl(name)} target="_blank">
              <Picture name={name} alt={`The app ${when}`} />
            </a>
          ))}
        </div>
      )}
      {traces.map((name) => (
        <p key={name} className="cluster">
          <a className="button" href={evidenceUrl(name)} download={name}>
            <Icon name="download" /> Download trace
          </a>
          <code className="muted">npx playwright show-trace {name}</code>
        </p>
      ))}
    </>
  );
}

export function Picture({ name, alt, className }: { name: string; alt: string; className?: string }): ReactNode {
  const [missing, setMissing] = useState<string>();
  if (missing === name) return <span className="muted small">Picture not recorded</span>;
  return (
    <img className={className} src={evidenceUrl(name)} alt={alt} loading="lazy" onError={() => setMissing(name)} />
  );
}
