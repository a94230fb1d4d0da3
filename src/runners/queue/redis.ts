import { once } from 'node:events';
import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { messageOf, UserError } from '../../system/errors.ts';

const CONNECT_MS = 5000;
const RECONNECT_MS = 500;
/** A connection that owes an answer for this long is taken for dead. It is longer than any blocking read. */
const SILENCE_MS = 20_000;

/** A connection that, once made, mends itself and holds commands back meanwhile. Errors never quote the URL. */
export async function connect(queue: string): Promise<Redis> {
  const url = URL.parse(queue);
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname + url.hash)) {
    throw new UserError(
      '--queue is no Redis URL.',
      'Give redis://:PASSWORD@HOST:PORT, or rediss://… for TLS. Percent-encode any special characters in the password.',
    );
  }
  const named = url.protocol === 'rediss:' && !isIP(url.hostname.replace(/[[\]]/g, ''));
  let redis: Redis | undefined;
  try {
    redis = new Redis(url.href, {
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_MS,
      socketTimeout: SILENCE_MS,
      disconnectTimeout: 0,
      // Hosted services choose their certificate by this name.
      ...(named && { tls: { servername: url.hostname } }),
    }).on('error', () => {});
    await once(redis, 'ready', { signal: AbortSignal.timeout(CONNECT_MS) });
    return redis;
  } catch (error) {
    redis?.disconnect();
    const reason = error instanceof Error && error.name === 'AbortError' ? '' : messageOf(error);
    throw new UserError(
      `Pawl cannot use Redis at ${url.host}: ${reason || 'it does not answer.'}`,
      'Check that it is running, and the address and password after --queue.',
    );
  }
}

export function hostOf({ options }: Redis): string {
  return `${options.host}:${options.port}`;
}
