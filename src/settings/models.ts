import type { AgentChoice } from '../protocol/agents.ts';

/** What the pinned Claude Agent SDK would choose. Pawl names it, so that it can tell the person beforehand. */
const CLAUDE_DEFAULT = 'claude-opus-5-6';

/** The agent with the model that it will call, as far as the settings and the person's variables tell. */
export function withModel(agent: AgentChoice, env: NodeJS.ProcessEnv): AgentChoice {
  const named = (variable: string): string | undefined => env[variable]?.trim() || undefined;
  if (agent.name === 'gemini') return { ...agent, model: agent.model ?? named('GEMINI_MODEL') };
  if (agent.name !== 'claude') return agent;
  // A gateway may know `opus`, `sonnet` and `haiku` by other names.
  const chosen = agent.model ?? named('ANTHROPIC_MODEL');
  return {
    ...agent,
    model: named(`ANTHROPIC_DEFAULT_${(chosen ?? 'opus').toUpperCase()}_MODEL`) ?? chosen ?? CLAUDE_DEFAULT,
  };
}
