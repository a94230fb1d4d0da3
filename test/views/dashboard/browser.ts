import { AxeBuilder } from '@axe-core/playwright';
import { chromium, expect as expectOfPage } from '@playwright/test';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findChromium } from '../../../src/sandbox/chromium.ts';
import { until } from '../../support/project.ts';

/** Playwright's own assertions, which wait. */
export const see = expectOfPage.configure({ timeout: 30_000 });

export function urlOf({ output }, stream = 'stdout') {
  return until(() => /http:\/\/127\.0\.0\.1:\d+\/\?token=\w+/.exec(output[stream])?.[0]);
}

/** Gives `open(url)`. A page that throws, breaks its content policy or asks another host fails its test. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: await findChromium(process.env) })));
  afterAll(() => browser.close());

  return async (url, options = {}) => {
    const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export async function barriers(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });
