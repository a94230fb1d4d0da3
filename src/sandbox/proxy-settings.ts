import { UserError } from '../system/errors.ts';

/** The person's own proxy, under both spellings of each name, and with the scheme that curl would assume. */
export function proxySettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const entries = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((upper) => {
    const name = [upper.toLowerCase(), upper].find((spelling) => env[spelling]?.trim());
    if (!name) return [];
    const given = env[name]!.trim();
    const value = upper === 'NO_PROXY' || given.includes('://') ? given : `http://${given}`;
    // The URL may hold a password, so the message does not quote it.
    if (upper !== 'NO_PROXY' && !/^https?:$/.test(URL.parse(value)?.protocol ?? ''))
      throw new UserError(`${name} names no HTTP proxy.`, `Write it as http://HOST:PORT, or type: unset ${name}`);
    return [upper, upper.toLowerCase()].map((spelling) => [spelling, value] as const);
  });
  return Object.fromEntries(entries);
}
