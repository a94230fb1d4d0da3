/** What a spec gets when it imports Playwright Test: the same, except that an uncaught error in a page fails it. */
import { test as base, type BrowserContext } from '@playwright/test';

export * from '@playwright/test';

export const test = base.extend<{ failOnPageErrors: void }>({
  failOnPageErrors: [
    async ({ browser }, use) => {
      const errors: Error[] = [];
      const watch = (context: BrowserContext): void =>
        void context.on('weberror', (event) => errors.push(event.error()));
      browser.contexts().forEach(watch);
      browser.on('context', watch);
      await use();
      browser.off('context', watch);
      if (errors[0]) throw new Error(`Uncaught error in the page: ${errors[0].stack || errors[0].message}`);
    },
    { auto: true, box: true },
  ],
});

export default test;
