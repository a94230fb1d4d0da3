import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from '../system/child.ts';
import { formatDuration } from '../system/duration.ts';
import { commandsOf, listeningPorts, processorTime } from '../system/processes.ts';
import { answers, portOfUrl } from '../system/sockets.ts';

const DEFAULT_TIMEOUT = 10 * 60_000;
/** Without a time-out of the person's own, a script that prints nothing and computes nothing for this long is stuck. */
const STUCK_MS = 30_000;
/** A process that sits in its event loop still uses a few hundredths of a second now and then. */
const BUSY_TICKS = 30;
const INSTALLS =
  /\b(npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|bundle|composer)(\.c?js)? (ci|i|install|sync|fetch)\b|\byarn(\.c?js)? *$/;
const POLL_MS = 10;
const SURVEY_MS = 200;

export type AppState = { kind: 'serving'; url: string } | { kind: 'no-server' } | { kind: 'failed'; detail: string };

interface Starting {
  init: Child;
  script: string;
  processes: () => number[];
  port: number;
  url?: string;
  timeout?: number;
  signal: AbortSignal;
  /** Called now and then while the app is not ready. */
  tell: (phase: 'installing' | 'starting') => void;
}

/** Only a port that the app's own processes hold counts, so that a check never talks to somebody else's server. */
export async function untilReady(app: Starting): Promise<AppState> {
  const { init, port, timeout, signal } = app;
  const failed = (why: string): AppState => ({ kind: 'failed', detail: `${why}\n${init.output()}`.trim() });
  const began = Date.now();
  let status: number | undefined;
  const exited = init.exited.then((code) => void (status = code));
  let surveyed = began;
  let listeningSince: number | undefined;
  let progress = { at: began, output: '', ticks: 0 };

  while (!signal.aborted) {
    await Promise.race([sleep(POLL_MS), ...(status === undefined ? [exited] : [])]);
    if (status) return failed(`init.sh exited with status ${status}.`);
    if (status === 0 && app.processes().length === 0) return { kind: 'no-server' };
    const url = await urlOf(port);
    const now = Date.now();
    if (!url && status === undefined && now - surveyed < SURVEY_MS) continue;
    surveyed = now;
    const processes = app.processes();
    const ports = listeningPorts(processes);
    if (url && ports.includes(port)) return { kind: 'serving', url };

    app.tell(commandsOf(processes).some((command) => INSTALLS.test(command)) ? 'installing' : 'starting');
    listeningSince = ports.length > 0 ? (listeningSince ?? now) : undefined;
    if (listeningSince && now - listeningSince >= graceFor(app)) {
      const elsewhere = await urlElsewhere(app, ports);
      if (elsewhere) return { kind: 'serving', url: elsewhere };
    }

    const [output, ticks] = [init.output(), processorTime(processes)];
    if (output !== progress.output || Math.abs(ticks - progress.ticks) > BUSY_TICKS)
      progress = { at: now, output, ticks };
    if (now - began > (timeout ?? DEFAULT_TIMEOUT) || (!timeout && now - progress.at > STUCK_MS)) {
      const others =
        ports.length > 0 ? ` It listens on ${ports.join(', ')}: set "url" in pawl.json to the right one.` : '';
      return failed(`The app was not ready after ${formatDuration(now - began)}: nothing answered on $PORT.${others}`);
    }
  }
  return failed('Interrupted.');
}

/** How long to keep hoping for PORT once something else listens: a back end may come up before the front end. */
function graceFor({ url, script }: Starting): number {
  if (url) return 0;
  const text = readFileSync(script, 'utf8');
  return /\$\{?PORT\b/.test(text) && !/^\s*(export\s+)?PORT=["']?\d/m.test(text) ? 10_000 : 600;
}

async function urlElsewhere({ url, init }: Starting, ports: number[]): Promise<string | undefined> {
  if (url) return ports.includes(portOfUrl(new URL(url))) ? url.replace(/\/$/, '') : undefined;
  const printed = init.output().matchAll(/(https?):\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)/g);
  for (const [origin, scheme, host, port] of printed) {
    if (ports.includes(Number(port))) return host === 'localhost' ? origin : urlOf(Number(port), scheme);
  }
  return ports.length === 1 ? urlOf(ports[0]!) : undefined;
}

async function urlOf(port: number, scheme = 'http'): Promise<string | undefined> {
  if (await answers('127.0.0.1', port)) return `${scheme}://127.0.0.1:${port}`;
  return (await answers('::1', port)) ? `${scheme}://[::1]:${port}` : undefined;
}
