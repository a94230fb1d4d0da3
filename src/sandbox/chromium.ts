import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { which } from '../system/files.ts';

/** The headless shell starts a page in less than half the time of a full Chromium. */
const NAMES = ['chromium-headless-shell', 'chrome-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** Where the person's own Playwright keeps its browsers. */
export function browsersFolder(env: NodeJS.ProcessEnv, home: string): string {
  const usual =
    process.platform === 'darwin' ? join(home, 'Library/Caches') : env.XDG_CACHE_HOME || join(home, '.cache');
  return env.PLAYWRIGHT_BROWSERS_PATH?.startsWith('/') ? env.PLAYWRIGHT_BROWSERS_PATH : join(usual, 'ms-playwright');
}

/** A Chromium on `PATH`, or else Playwright's own. */
export async function findChromium(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const found = NAMES.flatMap((name) => which(name, env) ?? []).map((path) => realpathSync(path));
  // Ubuntu's Chromium is a snap, which cannot start inside another sandbox.
  const usable = found.find((path) => !path.endsWith('/snap') && !(path.endsWith('-browser') && existsSync('/snap')));
  if (usable) return usable;
  const own = (await import('@playwright/test')).chromium.executablePath();
  return existsSync(own) ? own : undefined;
}
