import type { AgentName } from '../protocol/agents.ts';
import type { Agent } from './agent.ts';

/** Loads only the adapter in use: an agent's library takes longer to import than a whole job takes to start. */
export async function loadAgent(name: AgentName): Promise<Agent> {
  if (name === 'command') return (await import('./command.ts')).commandAgent;
  if (name === 'attached') return (await import('./attached/agent.ts')).attachedAgent;
  if (name === 'claude') return (await import('./claude.ts')).claudeAgent;
  return (await import('./acp.ts')).acpAgent;
}
