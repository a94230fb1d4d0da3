import type { Journal } from '../journal/journal.ts';
import type { EventBody } from '../model/events.ts';
import type { Cost, JobEvent, TranscriptEntry } from '../protocol/job.ts';
import { toolName } from '../protocol/tools.ts';
import { parseJson } from '../system/json-lines.ts';
import { oneLine } from '../system/text.ts';

/** Chatter is thinned out to this, so that the journal grows with time and not with an agent's output. */
const ACTIVITY_MS = 1000;
const PHASES = { installing: 'installing', starting: 'starting the app', checking: 'checking' };
const NOTHING: Cost = { usd: 0, tokens: 0 };

/** Turns a job's events into the journal's. `checks` is how many the job is to run. */
export function watchStep(
  sink: { journal: Journal; record(event: EventBody): void },
  step: string,
  checks = 0,
): (event: JobEvent) => void {
  const { journal } = sink;
  const checked = new Set<string>();
  let cost: Cost = NOTHING;
  let phase: keyof typeof PHASES | undefined;
  let lastActivity = checks > 0 ? Date.now() : 0;
  const report = (text: () => string, always = false): void => {
    if (!always && Date.now() - lastActivity < ACTIVITY_MS) return;
    lastActivity = Date.now();
    if (text()) sink.record({ type: 'activity', step, text: text() });
  };

  return (event) => {
    switch (event.type) {
      case 'transcript':
        journal.transcribe(step, event.entry);
        if (['text', 'tool', 'output'].includes(event.entry.kind))
          report(() => describe(event.entry), event.entry.kind === 'tool');
        return;
      case 'cost': {
        const [usd, tokens] = [Math.max(0, event.usd - cost.usd), event.tokens - cost.tokens];
        const model = event.model && !cost.model ? oneLine(event.model, 100) : undefined;
        cost = { ...event, usd: cost.usd + usd };
        const unpriced = (tokens !== 0 || event.tokens > 0) && { tokens, unknown: event.tokens > 0 };
        if (usd > 0 || tokens !== 0) sink.record({ type: 'spent', step, usd, ...unpriced, model });
        return;
      }
      case 'phase':
        // A line for each restart would fill the journal, and a session's agent says more itself.
        if (event.phase === phase || checked.size > 0 || journal.state.steps.get(step)?.agentStarted) return;
        return report(() => PHASES[(phase = event.phase)], true);
      case 'checked':
        checked.add(event.file);
        return report(() => `${checked.size} of ${checks} checks`);
      case 'evidence':
        return journal.keepEvidence(event.name, event.base64);
      case 'host-denied':
        if (!journal.state.deniedHosts.has(event.host)) sink.record(event);
        return;
      case 'assigned':
        // The job may be starting over on another machine, with a new bill.
        cost = NOTHING;
        return sink.record({ ...event, step });
      case 'agent-started':
        // Its first words may be its last for a long time, so no line about the app holds them back.
        lastActivity = 0;
        return sink.record({ ...event, step });
      case 'offered':
      case 'features':
        return sink.record({ ...event, step });
    }
  };
}

function describe({ kind, tool = '', text }: TranscriptEntry): string {
  if (kind !== 'tool') return oneLine(kind === 'output' ? (text.trimEnd().split('\n').at(-1) ?? '') : text, 120);
  const input = parseJson<Record<string, unknown>>(text) ?? {};
  const subject = Object.values(input).find((value) => typeof value === 'string') ?? '';
  return oneLine(`${toolName(tool)} ${subject.replace(/^\/\S*\/workspace\//, '')}`, 120);
}
