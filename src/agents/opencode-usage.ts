import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { parseJson } from '../system/json-lines.ts';

interface Catalogue {
  providers: { models: Record<string, { limit: { context: number } }> }[];
}

interface Message {
  modelID: string;
  tokens?: { total?: number };
}

/**
 * Over ACP, opencode tells its usage only when its whole turn has ended, which is too late for a hand-over.
 * Its own server, at `origin`, tells it after every model call.
 */
export async function watchUsage(origin: string, report: (usage: UsageUpdate) => void): Promise<void> {
  const { providers } = (await (await fetch(`${origin}/config/providers`)).json()) as Catalogue;
  const events = await fetch(`${origin}/event`);
  createInterface({ input: Readable.fromWeb(events.body!) })
    .on('error', () => {})
    .on('line', (line) => {
      const event = parseJson<{ type: string; properties: { info: Message } }>(line.replace(/^data:/, ''));
      if (event?.type !== 'message.updated') return;
      const { modelID, tokens } = event.properties.info;
      report({ used: tokens?.total ?? 0, size: providers[0]?.models[modelID]?.limit.context ?? 0 });
    });
}
