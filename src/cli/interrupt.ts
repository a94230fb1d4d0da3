import { EXIT_STATUS } from '../api/closing-message.ts';

/** Signals that come closer together than this are one Ctrl-C, passed on a second time by npm or a shell. */
const ECHO_MS = 500;

/** The first Ctrl-C lets Pawl save the work in progress. A second exits at once, which the next run recovers from. */
export function interruptSignal(): AbortSignal {
  const interruption = new AbortController();
  let first: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      first ??= Date.now();
      if (Date.now() - first > ECHO_MS) process.exit(EXIT_STATUS.interrupted);
      interruption.abort();
    });
  }
  return interruption.signal;
}
