/**
 * What a spec gets when it imports Playwright Test: the same, except that an uncaught error in a page fails it, and that
 * a step which is a case can leave a picture.
 */
import { test as base, type BrowserContext, type Page } from '@playwright/test';
import { criteriaIn } from '../../protocol/cases.ts';
import { STEP_PICTURE, suiteOptions } from './messages.ts';

export * from '@playwright/test';

/** A page with an open dialog, or a busy one, gives none. */
const PICTURE_MS = 2000;
const { screenshot: pictures } = suiteOptions();

/** Of several pages, a step is taken to be about the one that last asked the app for something. */
let latest: Page | undefined;

const watched = base.extend<{ failOnPageErrors: void }>({
  failOnPageErrors: [
    async ({ browser }, use) => {
      const errors: Error[] = [];
      const watch = (context: BrowserContext): void => {
        context.on('weberror', (event) => errors.push(event.error()));
        if (pictures) context.on('page', (page) => page.on('request', () => (latest = page)));
      };
      browser.contexts().forEach(watch);
      browser.on('context', watch);
      await use();
      browser.off('context', watch);
      if (errors[0]) throw new Error(`Uncaught error in the page: ${errors[0].stack || errors[0].message}`);
    },
    { auto: true, box: true },
  ],
});

export const test = pictures ? withPictures(watched) : watched;

export default test;

function withPictures(plain: typeof watched): typeof watched {
  const [step, extend] = [plain.step, plain.extend.bind(plain)];
  const pictured = ((title, body, options) =>
    step(
      title,
      async (info) =>
        Promise.resolve(info)
          .then(body)
          .finally(() => takePicture(title)),
      options,
    )) as typeof step;
  plain.step = Object.assign(pictured, step);
  plain.extend = ((fixtures: object) => withPictures(extend(fixtures))) as typeof extend;
  return plain;
}

async function takePicture(title: string): Promise<void> {
  if (!latest || criteriaIn(title).length === 0) return;
  const { attachments } = base.info();
  const path = base.info().outputPath(`step-${attachments.length}.jpg`);
  await latest.screenshot({ path, caret: 'initial', timeout: PICTURE_MS }).then(
    () => attachments.push({ name: STEP_PICTURE + title, path, contentType: 'image/jpeg' }),
    () => {},
  );
}
