import { basename } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Surroundings } from '../../api/options.ts';
import type { PawlEvent } from '../../model/events.ts';
import type { Settings } from '../../settings/schema.ts';
import { startBash } from '../../system/child.ts';
import { messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { notificationOf, type Notification } from './notification.ts';

const TIMEOUT_MS = 60_000;
/** How long a run that has ended waits for notifications that are still on their way. */
const LINGER_MS = 30_000;

type Target = Settings['notify'][number];

/** Tells each target of events in order, beside the run. A target that fails or hangs costs a notice and no more. */
export class Notifier {
  readonly #targets: [Target, LimitFunction][];
  readonly #surroundings: Surroundings;
  readonly #abandoned = new AbortController();

  constructor(targets: Target[], surroundings: Surroundings) {
    this.#targets = targets.map((target) => [target, pLimit(1)]);
    this.#surroundings = surroundings;
  }

  tell(event: PawlEvent): void {
    const notification = notificationOf(event, basename(this.#surroundings.directory));
    for (const [target, oneAtATime] of this.#targets) {
      if (!notification || !target.on.includes(notification.on)) continue;
      const warn = (error: unknown): void =>
        this.#surroundings.warn(`A notification failed: ${oneLine(messageOf(error))}`);
      oneAtATime(() => this.#deliver(target, notification).catch(warn)).catch(() => {});
    }
  }

  async finish(): Promise<void> {
    const timer = setTimeout(() => this.#abandoned.abort(), LINGER_MS);
    await Promise.all(this.#targets.map(([, oneAtATime]) => oneAtATime(async () => {})));
    clearTimeout(timer);
  }

  async #deliver(target: Target, notification: Notification): Promise<void> {
    if (this.#abandoned.signal.aborted) return;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    const signal = AbortSignal.any([this.#abandoned.signal, timeout.signal]);
    try {
      await ('command' in target
        ? this.#run(target.command, notification, signal)
        : this.#post(target.webhook, notification, signal));
    } finally {
      clearTimeout(timer);
    }
  }

  async #run(command: string, notification: Notification, signal: AbortSignal): Promise<void> {
    const { directory: cwd, env } = this.#surroundings;
    const child = startBash(['--norc', '-c', command], {
      cwd,
      env: env as Record<string, string>,
      input: `${JSON.stringify(notification)}\n`,
      signal,
    });
    const status = await child.exited;
    if (status !== 0) throw new Error(`the command exited with status ${status}. ${child.output()}`);
  }

  /** A webhook's URL is its password, so no message quotes it. */
  async #post(webhook: string, notification: Notification, signal: AbortSignal): Promise<void> {
    const url = webhook.startsWith('$') ? this.#surroundings.env[webhook.slice(1)] : webhook;
    if (!url) throw new Error(`${webhook} is not set.`);
    // Slack reads `text`, and would take an agent's <!channel> for a command.
    const text = notification.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...notification, text }),
      signal,
    };
    const response = await fetch(url, request).catch(() => undefined);
    await response?.body?.cancel();
    if (!response?.ok)
      throw new Error(response ? `the webhook answered ${response.status}.` : 'the webhook could not be reached.');
  }
}
