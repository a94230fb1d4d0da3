import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  query,
  type HookCallback,
  type ModelUsage,
  type Query,
  type SDKMessage,
  type SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { countTokens } from '../protocol/budget.ts';
import type { Ending, TranscriptEntry } from '../protocol/job.ts';
import type { Figure } from '../protocol/messages.ts';
import { emptyFolder } from '../system/files.ts';
import { tail } from '../system/text.ts';
import { COMMAND_MS, HAND_OVER, isNearlyFull, LONGEST_TOOL_MS, type Agent, type Session } from './agent.ts';

const TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep'];

const SWITCHES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  // It would keep its memories in a home folder that no later session sees.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A session ends with its turn, so nothing could wake it when a background command is done.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  BASH_DEFAULT_TIMEOUT_MS: String(COMMAND_MS),
  BASH_MAX_TIMEOUT_MS: String(LONGEST_TOOL_MS),
};

export const claudeAgent: Agent = async (session) => {
  let stderr = '';
  let toldToHandOver = false;

  // Claude's default model may be newer than the price list. The figure is asked for as a tool starts, which may take
  // long, and again after, when the reply that asked for the tool is sure to be whole.
  const reportCost: HookCallback = async () => {
    const usage = await conversation.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    session.spent(figureOf(usage.session.total_cost_usd, usage.session.model_usage));
    return {};
  };
  const watchContext: HookCallback = async () => {
    const { totalTokens, maxTokens } = await conversation.getContextUsage({ detail: 'summary' });
    if (toldToHandOver || !isNearlyFull(session, totalTokens, maxTokens)) return {};
    toldToHandOver = true;
    session.record({ kind: 'pawl', text: HAND_OVER });
    return { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: HAND_OVER } };
  };
  const passNotes: HookCallback = async () => {
    const additionalContext = session.takeNotes();
    return additionalContext ? { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext } } : {};
  };

  const lent = lendRulesAndSkills(session);
  const conversation: Query = query({
    prompt: session.prompt,
    options: {
      cwd: session.workspace,
      model: session.agent.model,
      env: { ...session.env, ...session.modelEnv, ...SWITCHES, CLAUDE_ENV_FILE: writeShellPrelude(session) },
      systemPrompt: { type: 'preset', preset: 'claude_code' },
      tools: lent.includes('skills') ? [...TOOLS, 'Skill'] : TOOLS,
      // The sandbox is the guard. Each mode that never asks either refuses some dotfiles, or refuses to run as root.
      permissionMode: 'default',
      canUseTool: async (_, input) => ({ behavior: 'allow', updatedInput: input }),
      mcpServers: Object.fromEntries(
        Object.entries(session.servers).map(([name, server]) => [name, { ...server, alwaysLoad: true }]),
      ),
      strictMcpConfig: true,
      // A repository's own settings could hold hooks, and an earlier session could have written them.
      settingSources: lent.length > 0 ? ['user'] : [],
      settings: {
        autoCompactEnabled: false,
        includeGitInstructions: false,
        disableBundledSkills: true,
        disableAllHooks: true,
      },
      persistSession: false,
      hooks: {
        PreToolUse: [{ hooks: [reportCost] }],
        PostToolBatch: [{ hooks: [reportCost, watchContext, passNotes] }],
      },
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

/** Claude reads these as the session's own, from a home folder that has no settings. Returns those that there are. */
function lendRulesAndSkills({ env, root, workspace }: Session): string[] {
  const own = emptyFolder(join(env.HOME!, '.claude'));
  return ['rules', 'skills'].filter((name) => {
    const folders = [workspace, root].map((folder) => join(folder, '.claude', name)).filter(existsSync);
    for (const folder of folders)
      cpSync(folder, join(own, name), { recursive: true, force: false, dereference: true, filter: existsSync });
    return folders.length > 0;
  });
}

/**
 * Keeps the way to the model from the shell, where an app that calls the same API would pick it up. Claude's own
 * scrubbing needs a sandbox of its own for each command, which cannot start inside Pawl's.
 */
function writeShellPrelude({ env, modelEnv }: Session): string {
  const file = join(env.HOME!, '.shell-prelude');
  writeFileSync(file, `unset ${Object.keys(modelEnv).join(' ')}\n`);
  return file;
}

async function follow(conversation: Query, session: Session): Promise<Ending> {
  let runningTools = 0;
  for await (const message of conversation) {
    for (const entry of entriesOf(message)) {
      runningTools += Number(entry.kind === 'tool') - Number(entry.kind === 'result');
      session.record(entry);
    }
    session.alive(runningTools);
    if (message.type === 'result') {
      session.spent(figureOf(message.total_cost_usd, message.modelUsage));
      return endingOf(message);
    }
  }
  throw new Error('Claude ended without a result.');
}

function figureOf(usd: number, byModel: Record<string, ModelUsage>): Figure {
  const counts = Object.values(byModel).map((usage) =>
    countTokens({
      fresh: usage.inputTokens + usage.cacheCreationInputTokens + usage.outputTokens,
      cached: usage.cacheReadInputTokens,
    }),
  );
  return { usd, tokens: counts.reduce((sum, tokens) => sum + tokens, 0) };
}

function entriesOf(message: SDKMessage): TranscriptEntry[] {
  if (message.type !== 'assistant' && message.type !== 'user') return [];
  const { content } = message.message;
  if (typeof content === 'string') return [];
  return content.flatMap((block): TranscriptEntry[] => {
    if (block.type === 'text' && message.type === 'assistant') return [{ kind: 'text', text: block.text }];
    if (block.type === 'tool_use')
      return [{ kind: 'tool', call: block.id, tool: block.name, text: JSON.stringify(block.input) }];
    if (block.type !== 'tool_result') return [];
    const parts = typeof block.content === 'string' ? [{ text: block.content }] : (block.content ?? []);
    const text = parts.map((part) => ('text' in part ? part.text : `[${part.type}]`)).join('\n');
    return [{ kind: 'result', call: block.tool_use_id, text, failed: block.is_error || undefined }];
  });
}

/** An API failure arrives as a "success" with `is_error` set. The relay has seen it, and knows what it means. */
function endingOf(result: SDKResultMessage): Ending {
  if (result.terminal_reason === 'prompt_too_long' || result.terminal_reason === 'blocking_limit') {
    return { kind: 'context-full' };
  }
  if (!result.is_error) return { kind: 'finished' };
  return { kind: 'crashed', detail: result.subtype === 'success' ? result.result : result.errors.join('\n') };
}
