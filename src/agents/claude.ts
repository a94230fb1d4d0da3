import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  query,
  type HookCallback,
  type Query,
  type SDKAssistantMessageError,
  type SDKMessage,
  type SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { Ending, TranscriptEntry } from '../jobs/job.ts';
import { tail } from '../text.ts';
import { COMMAND_MS, HAND_OVER, HAND_OVER_AT, LONGEST_TOOL_MS, type Agent, type Session } from './agent.ts';

const TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep'];

const SWITCHES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  // It would keep its memories in a home folder that no later session sees.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  BASH_DEFAULT_TIMEOUT_MS: String(COMMAND_MS),
  BASH_MAX_TIMEOUT_MS: String(LONGEST_TOOL_MS),
};

export const claudeAgent: Agent = async (session) => {
  let stderr = '';
  let toldToHandOver = false;

  // Once as a tool starts, which may take long, and once after, when the reply that asked for it is sure to be whole.
  const reportCost: HookCallback = async () => {
    const usage = await conversation.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    session.spent(usage.session.total_cost_usd);
    return {};
  };
  const watchContext: HookCallback = async () => {
    const { totalTokens, maxTokens } = await conversation.getContextUsage({ detail: 'summary' });
    if (toldToHandOver || totalTokens < maxTokens * HAND_OVER_AT) return {};
    toldToHandOver = true;
    session.record({ kind: 'pawl', text: HAND_OVER });
    return { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: HAND_OVER } };
  };

  const conversation: Query = query({
    prompt: session.prompt,
    options: {
      cwd: session.workspace,
      model: session.agent.model,
      env: { ...session.env, ...session.modelEnv, ...SWITCHES, CLAUDE_ENV_FILE: writeShellPrelude(session) },
      systemPrompt: { type: 'preset', preset: 'claude_code' },
      tools: TOOLS,
      allowedTools: [...TOOLS, ...Object.keys(session.servers).map((name) => `mcp__${name}`)],
      permissionMode: 'dontAsk',
      mcpServers: Object.fromEntries(
        Object.entries(session.servers).map(([name, server]) => [name, { ...server, alwaysLoad: true }]),
      ),
      strictMcpConfig: true,
      // A repository's own settings could hold hooks, and an earlier session could have written them.
      settingSources: [],
      settings: { autoCompactEnabled: false },
      persistSession: false,
      maxBudgetUsd: session.budget,
      hooks: { PreToolUse: [{ hooks: [reportCost] }], PostToolBatch: [{ hooks: [reportCost, watchContext] }] },
      stderr: (text) => (stderr = tail(stderr + text, 2000)),
    },
  });
  // Unlike an abort, an interrupt still yields a result, and with it the cost.
  session.signal.addEventListener('abort', () => void conversation.interrupt().catch(() => {}));

  try {
    const ending = await follow(conversation, session);
    return ending.kind === 'finished' && toldToHandOver ? { kind: 'context-full' } : ending;
  } catch (error) {
    throw new Error(`${String(error)}\n${stderr}`, { cause: error });
  }
};

/**
 * Keeps the way to the model from the shell, where an app that calls the same API would pick it up. Claude's own
 * scrubbing needs a sandbox of its own for each command, which cannot start inside Pawl's.
 */
function writeShellPrelude({ env, modelEnv }: Session): string {
  const file = join(env.HOME!, '.shell-prelude');
  writeFileSync(file, `unset ${Object.keys(modelEnv).join(' ')}\n`);
  return file;
}

/** Stops at the result: a background task would keep the stream open for ever. */
async function follow(conversation: Query, session: Session): Promise<Ending> {
  let runningTools = 0;
  let apiError: SDKAssistantMessageError | undefined;
  let resetsAt: number | undefined;
  for await (const message of conversation) {
    for (const entry of entriesOf(message)) {
      runningTools += Number(entry.kind === 'tool') - Number(entry.kind === 'result');
      session.record(entry);
    }
    session.alive(runningTools);
    if (message.type === 'assistant') apiError = message.error;
    if (message.type === 'rate_limit_event' && message.rate_limit_info.status === 'rejected') {
      resetsAt = message.rate_limit_info.resetsAt;
    }
    if (message.type === 'result') {
      session.spent(message.total_cost_usd);
      return endingOf(message, apiError, resetsAt);
    }
  }
  throw new Error('Claude ended without a result.');
}

function entriesOf(message: SDKMessage): TranscriptEntry[] {
  if (message.type !== 'assistant' && message.type !== 'user') return [];
  const { content } = message.message;
  if (typeof content === 'string') return [];
  return content.flatMap((block): TranscriptEntry[] => {
    if (block.type === 'text' && message.type === 'assistant') return [{ kind: 'text', text: block.text }];
    if (block.type === 'tool_use') return [{ kind: 'tool', tool: block.name, text: JSON.stringify(block.input) }];
    if (block.type !== 'tool_result') return [];
    const parts = typeof block.content === 'string' ? [{ text: block.content }] : (block.content ?? []);
    return [{ kind: 'result', text: parts.map((part) => ('text' in part ? part.text : `[${part.type}]`)).join('\n') }];
  });
}

/** An API failure arrives as a "success" with `is_error` set, so the subtype alone says little. */
function endingOf(result: SDKResultMessage, apiError?: SDKAssistantMessageError, resetsAt?: number): Ending {
  if (result.subtype === 'error_max_budget_usd') return { kind: 'interrupted' };
  if (result.terminal_reason === 'prompt_too_long' || result.terminal_reason === 'blocking_limit') {
    return { kind: 'context-full' };
  }
  if (!result.is_error) return { kind: 'finished' };
  const detail = result.subtype === 'success' ? result.result : result.errors.join('\n');
  switch (apiError) {
    case 'authentication_failed':
    case 'oauth_org_not_allowed':
    case 'account_on_hold':
    case 'verification_required':
    case 'billing_error':
    case 'model_not_found':
      return { kind: 'refused', detail };
    case 'rate_limit':
    case 'overloaded':
    case 'server_error':
      return { kind: 'limit', detail, until: resetsAt && resetsAt * 1000 };
    default:
      return { kind: 'crashed', detail };
  }
}
