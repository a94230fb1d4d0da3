import { existsSync, realpathSync } from 'node:fs';
import { which } from '../system/files.ts';

/** The headless shell starts a page in less than half the time of a full Chromium. */
const NAMES = ['chromium-headless-shell', 'chrome-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** A Chromium on `PATH`, or else Playwright's own. */
export async function findChromium(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const found = NAMES.flatMap((name) => which(name, env) ?? []).map((path) => realpathSync(path));
  // Ubuntu's Chromium is a snap, which cannot start inside another sandbox.
  const usable = found.find((path) => !path.endsWith('/snap') && !(path.endsWith('-browser') && existsSync('/snap')));
  if (usable) return usable;
  const own = (await import('@playwright/test')).chromium.executablePath();
  return existsSync(own) ? own : undefined;
}
