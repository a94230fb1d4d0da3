import { UserError } from '../errors.ts';
import { which } from '../system/files.ts';
import { AGENTS, labelOf, PROVIDERS, type AgentChoice } from './catalogue.ts';

export interface Credential {
  variable: string;
  secret: string;
  urlVariable: string;
  url: URL;
}

export function credentialFor(agent: AgentChoice, env: NodeJS.ProcessEnv): Credential | undefined {
  if (!agent.provider) return undefined;
  const { keys, urlVariable, url: defaultUrl } = PROVIDERS[agent.provider];
  const variable = keys.find((name) => env[name]?.trim());
  if (!variable) {
    throw new UserError(
      `The ${agent.name} agent needs an API key, and ${keys[0]} is not set.`,
      `Type: export ${keys[0]}=…   To see Pawl work without a key, type: pawl demo`,
    );
  }
  const url = env[urlVariable] || defaultUrl;
  if (!/^https?:/.test(url) || !URL.canParse(url)) {
    throw new UserError(`${urlVariable} is not an http or https URL.`, `Correct it, or type: unset ${urlVariable}`);
  }
  return { variable, secret: env[variable]!.trim(), urlVariable, url: new URL(url) };
}

/** Who pays for this agent, in words that are safe to print and to store. Throws if the agent could not start. */
export function billingOf(agent: AgentChoice, env: NodeJS.ProcessEnv): string {
  requireProgram(agent, env);
  const credential = credentialFor(agent, env);
  const name = labelOf(agent);
  return credential
    ? `${name}, billed to ${credential.variable} at ${credential.url.host}`
    : `${name}, with no model key`;
}

function requireProgram({ name }: AgentChoice, env: NodeJS.ProcessEnv): void {
  const program = AGENTS[name].command?.split(' ')[0];
  if (!program || which(program, env)) return;
  throw new UserError(
    `The ${name} agent is not installed: there is no ${program} on PATH.`,
    `Type: npm install --global ${AGENTS[name].package}`,
  );
}
