import { AGENTS, PROVIDER_NAMES, type AgentChoice, type ProviderName } from '../agents/catalogue.ts';
import { UserError } from '../errors.ts';
import type { Role } from '../jobs/job.ts';
import type { Settings } from './schema.ts';

const DEFAULT_BUDGET = 100;

type Choice = NonNullable<Settings['roles']['coder']>;

/** The agent that plays a role. A role that names its own program does not inherit another program's model. */
export function agentFor(settings: Settings, role: Role, lastAttempt = false): AgentChoice {
  const layers = [settings, settings.roles[role], lastAttempt ? settings.roles.lastAttempt : undefined];
  return layers.reduce<AgentChoice>(
    (below, layer = {}) => {
      const chosen = programOf(layer) ?? below;
      const named = chosen.name === 'opencode' ? providerIn(layer.model) : undefined;
      return { ...chosen, provider: layer.provider ?? named ?? chosen.provider, model: layer.model ?? chosen.model };
    },
    { name: 'claude', provider: AGENTS.claude.provider },
  );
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

export function agentsInUse(settings: Settings): AgentChoice[] {
  const roles: Role[] = ['coder', 'initializer', 'tester', 'reviewer', 'tidier'];
  const all = [...roles.map((role) => agentFor(settings, role)), agentFor(settings, 'coder', true)];
  return [...new Map(all.map((agent) => [JSON.stringify(agent), agent])).values()];
}

/** Globs of files that no session may change: the person's, and those through which it could steer a later one. */
export function protectedBy(settings: Settings): string[] {
  return [...settings.protect, ...agentsInUse(settings).flatMap(({ name }) => AGENTS[name].obeys ?? [])];
}

/** The cap on a run's spend. A cap that could not be enforced is refused rather than ignored. */
export function budgetOf(settings: Settings): number | undefined {
  const agents = agentsInUse(settings);
  const silent = agents.find((agent) => !AGENTS[agent.name].reportsCost);
  if (settings.budget === undefined) {
    return agents.some((agent) => AGENTS[agent.name].reportsCost) ? DEFAULT_BUDGET : undefined;
  }
  if (!silent) return settings.budget;
  throw new UserError(
    `--budget cannot be enforced, because the ${silent.name} agent reports no cost.`,
    'Drop the budget, and cap the run with --max-iterations N.',
  );
}
