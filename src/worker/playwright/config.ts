import { join } from 'node:path';
import type { PlaywrightTestConfig } from '@playwright/test';
import { shipped } from '../../package.ts';
import { suiteOptions } from './messages.ts';

const options = suiteOptions();
const literal = (path: string): string => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export default {
  testDir: join(options.workspace, options.checksFolder),
  testMatch: new RegExp(`^${literal(options.workspace)}/(${options.files.map(literal).join('|')})$`),
  respectGitIgnore: false,
  tsconfig: options.imports,
  build: { external: [`${shipped('dist')}/**`] },
  reporter: shipped('dist/worker/playwright/reporter.js'),
  outputDir: options.output,
  captureGitInfo: { commit: false, diff: false },
  updateSnapshots: 'none',
  forbidOnly: true,
  workers: options.width,
  timeout: options.timeout,
  use: {
    baseURL: options.url,
    ignoreHTTPSErrors: true,
    actionTimeout: 10_000,
    navigationTimeout: 30_000,
    // With 'only-on-failure', Playwright takes one of every page, and throws it away if the test passes.
    screenshot: options.screenshot ? 'on' : options.trace ? 'only-on-failure' : 'off',
    trace: options.trace ? 'retain-on-failure' : 'off',
    launchOptions: { executablePath: shipped('dist/worker/playwright/chromium.sh'), args: options.browserArguments },
  },
} satisfies PlaywrightTestConfig;
