import { UserError } from '../errors.ts';
import { PROVIDERS, type AgentChoice } from './catalogue.ts';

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

/** Who pays for this agent, in words that are safe to print and to store. */
export function billingOf(agent: AgentChoice, env: NodeJS.ProcessEnv): string {
  const credential = credentialFor(agent, env);
  const name = agent.model ? `${agent.name} (${agent.model})` : agent.name;
  return credential
    ? `${name}, billed to ${credential.variable} at ${credential.url.host}`
    : `${name}, with no model key`;
}
