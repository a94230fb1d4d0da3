import type { ContentBlock, SessionUpdate, ToolCallUpdate, UsageUpdate } from '@agentclientprotocol/sdk';
import { excerpt } from '../system/text.ts';
import { isNearlyFull, type Session } from './agent.ts';

const KEPT_OUTPUT = 30_000;

interface Tool extends ToolCallUpdate {
  recorded?: boolean;
  printed: string;
}

/** Turns an ACP agent's updates, which come in fragments, into a session's transcript, cost and signs of life. */
export class Progress {
  nearlyFull = false;
  readonly #session: Session;
  readonly #onNearlyFull: () => void;
  /** The tools that have not ended, each as far as it is known. */
  readonly #tools = new Map<string, Tool>();
  #text = '';

  constructor(session: Session, onNearlyFull: () => void) {
    this.#session = session;
    this.#onNearlyFull = onNearlyFull;
  }

  note(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') this.#text += textOf(update.content);
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#noteTool(update);
    if (update.sessionUpdate === 'usage_update') this.noteUsage(update);
    this.#session.alive(this.#tools.size);
  }

  noteUsage({ used, size, cost }: UsageUpdate): void {
    if (cost?.currency === 'USD') this.#session.spent({ usd: cost.amount });
    if (this.nearlyFull || !isNearlyFull(this.#session, used, size)) return;
    this.nearlyFull = true;
    this.#onNearlyFull();
  }

  /** Records what the agent has said since its last tool call. */
  flush(): void {
    if (this.#text.trim()) this.#session.record({ kind: 'text', text: this.#text });
    this.#text = '';
  }

  #noteTool(update: ToolCallUpdate): void {
    this.flush();
    const known = this.#tools.get(update.toolCallId);
    // Codex sends what a command prints only through this extension of the protocol.
    const { data = '' } = (update._meta?.terminal_output ?? {}) as { data?: string };
    const printed = excerpt((known?.printed ?? '') + data, KEPT_OUTPUT);
    const tool: Tool = { ...known, ...update, title: known?.title ?? update.title, printed };
    // A pending call's input may still be on its way.
    if (!tool.recorded && tool.status !== 'pending') {
      const name = tool.name ?? (tool.rawInput || tool.kind === 'other' ? tool.title : tool.kind);
      const input = tool.rawInput ?? { title: tool.title };
      this.#session.record({ kind: 'tool', call: tool.toolCallId, tool: name ?? 'tool', text: JSON.stringify(input) });
      tool.recorded = true;
    }
    this.#tools.set(tool.toolCallId, tool);
    if (tool.status !== 'completed' && tool.status !== 'failed') return;
    this.#tools.delete(tool.toolCallId);
    const failed = tool.status === 'failed' || undefined;
    this.#session.record({ kind: 'result', call: tool.toolCallId, text: printed || outputOf(tool), failed });
  }
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) => (part.type === 'content' ? textOf(part.content) : []));
  return texts.length > 0 ? texts.join('\n') : (JSON.stringify(rawOutput) ?? '');
}

function textOf(block: ContentBlock): string {
  return block.type === 'text' ? block.text : `[${block.type}]`;
}
