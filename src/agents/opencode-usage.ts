import { Readable } from 'node:stream';
import { createInterface } from 'node:readline';
import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { parseLine } from '../system/json-lines.ts';

interface Catalogue {
  providers: { models: Record<string, { limit: { context: number } }> }[];
}

interface Message {
  id: string;
  modelID: string;
  cost?: number;
  tokens?: { total?: number };
}

/**
 * Over ACP, opencode tells its usage only when its whole turn has ended, which is too late for a budget or a hand-over.
 * Its own server, at `origin`, tells it after every model call.
 */
export async function watchUsage(origin: string, report: (usage: UsageUpdate) => void): Promise<void> {
  const { providers } = (await (await fetch(`${origin}/config/providers`)).json()) as Catalogue;
  const events = await fetch(`${origin}/event`);
  const costs = new Map<string, number>();
  createInterface({ input: Readable.fromWeb(events.body!) })
    .on('error', () => {})
    .on('line', (line) => {
      const event = parseLine<{ type: string; properties: { info: Message } }>(line.replace(/^data:/, ''));
      if (event?.type !== 'message.updated') return;
      const { id, modelID, cost = 0, tokens } = event.properties.info;
      costs.set(id, cost);
      report({
        used: tokens?.total ?? 0,
        size: providers[0]?.models[modelID]?.limit.context ?? 0,
        cost: { amount: [...costs.values()].reduce((sum, one) => sum + one), currency: 'USD' },
      });
    });
}
