import { AGENTS, labelOf, PROVIDER_NAMES, type AgentChoice, type ProviderName } from '../protocol/agents.ts';
import { ROLES, type Role } from '../protocol/job.ts';
import { UserError } from '../system/errors.ts';
import { withModel } from './models.ts';
import type { Settings } from './schema.ts';

const DEFAULT_BUDGET = 100;

type Choice = NonNullable<Settings['roles']['coder']>;

/** The agent that plays a role. A role that names its own program does not inherit another program's model. */
export function agentFor(settings: Settings, role: Role, variant?: 'lastAttempt' | 'fallback'): AgentChoice {
  const special = variant && (variant === 'fallback' ? settings.fallback : settings.roles.lastAttempt);
  const layers = [settings, settings.roles[role], special];
  const agent = layers.reduce<AgentChoice>(
    (below, layer = {}) => {
      const chosen = programOf(layer) ?? below;
      const named = chosen.name === 'opencode' ? providerIn(layer.model) : undefined;
      return { ...chosen, provider: layer.provider ?? named ?? chosen.provider, model: layer.model ?? chosen.model };
    },
    { name: 'claude', provider: AGENTS.claude.provider },
  );
  // The person's own agent has its own model and sign-in.
  return agent.name === 'attached' ? { name: agent.name } : agent;
}

function programOf({ agent, agentCommand, acpCommand }: Choice): AgentChoice | undefined {
  if (agentCommand) return { name: 'command', command: agentCommand };
  if (acpCommand) return { name: 'acp', command: acpCommand };
  return agent && { name: agent, command: AGENTS[agent].command, provider: AGENTS[agent].provider };
}

/** opencode names its models `provider/model`. */
function providerIn(model?: string): ProviderName | undefined {
  return PROVIDER_NAMES.find((name) => model?.startsWith(`${name}/`));
}

export function usesAttachedAgent(settings: Settings): boolean {
  return agentsInUse(settings).some(({ name }) => name === 'attached');
}

export function agentsInUse(settings: Settings): AgentChoice[] {
  return castOf(settings).map(({ agent }) => agent);
}

/** A line for each agent: its roles unless it has them all, its model, and what `payer` says of it. */
export function describeAgents(
  settings: Settings,
  env: NodeJS.ProcessEnv,
  payer: (agent: AgentChoice) => string,
): string[] {
  const cast = castOf(settings);
  return cast.map(({ agent: chosen, roles }) => {
    const agent = withModel(chosen, env);
    const label = labelOf({ ...agent, model: agent.model ?? (AGENTS[agent.name].provider && 'its default model') });
    return `${cast.length > 1 ? `${roles.join(', ')}: ` : ''}${label}, ${payer(agent)}`;
  });
}

function castOf(settings: Settings): { agent: AgentChoice; roles: string[] }[] {
  const cast = new Map<string, { agent: AgentChoice; roles: string[] }>();
  const parts = ROLES.map((role): [string, AgentChoice] => [role, agentFor(settings, role)]);
  if (settings.roles.lastAttempt) parts.push(['last attempt', agentFor(settings, 'coder', 'lastAttempt')]);
  for (const role of settings.fallback ? ROLES : []) parts.push(['fallback', agentFor(settings, role, 'fallback')]);
  for (const [role, agent] of parts) {
    const key = JSON.stringify([agent.name, agent.command, agent.provider, agent.model]);
    cast.set(key, { agent, roles: [...new Set([...(cast.get(key)?.roles ?? []), role])] });
  }
  return [...cast.values()];
}

/** Globs of files that no session may change: the person's, and those through which it could steer a later one. */
export function protectedBy(settings: Settings): string[] {
  return [...settings.protect, ...agentsInUse(settings).flatMap(({ name }) => AGENTS[name].obeys ?? [])];
}

/** The cap on a run's spend. A cap that could not be enforced is refused rather than ignored. */
export function budgetOf(settings: Settings): number | undefined {
  const agents = agentsInUse(settings);
  const isMetered = agents.some((agent) => agent.provider);
  if (settings.budget === undefined) return isMetered ? DEFAULT_BUDGET : undefined;
  // Beside agents that Pawl pays for, an attached one is understood to be the person's own affair.
  const unseen = agents.find((agent) => !agent.provider && !(isMetered && agent.name === 'attached'));
  if (!unseen) return settings.budget;
  if (unseen.name === 'attached')
    throw new UserError(
      '--budget cannot be enforced, because Pawl does not see what an attached agent costs.',
      'Drop the budget, and cap the run with --max-iterations N.',
    );
  throw new UserError(
    `--budget cannot be enforced, because the ${unseen.name} agent reports no cost, and has no "provider" whose calls Pawl could count.`,
    'Name one in pawl.json. Or drop the budget, and cap the run with --max-iterations N.',
  );
}
