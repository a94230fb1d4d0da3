import { randomUUID } from 'node:crypto';
import { expect as baseExpect, type Locator, type Page } from '@playwright/test';

export { test } from '@playwright/test';

// Pages arrive complete from the server, so what is missing once one has loaded will never come, and Playwright always
// finishes its first look, however short the time-out. Each step below asserts that its control is there before it
// acts: a missing one fails at once, while a slow machine is given time to click and to load.
export const expect = baseExpect.configure({ timeout: 250 });

/** Checks share one app and run more than once, so whatever they create needs a name of its own. */
export function unique(title: string): string {
  return `${title} #${randomUUID().slice(0, 5)}`;
}

export async function fill(page: Page, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields)) {
    const field = page.getByLabel(label, { exact: true });
    await expect(field, `the page has a field labelled ${label}`).toBeVisible();
    await field.fill(value);
  }
}

export async function button(within: Page | Locator, name: string): Promise<Locator> {
  const found = within.getByRole('button', { name, exact: true });
  await expect(found, `there is a button named ${name}`).toBeVisible();
  return found;
}

/** Presses a button and waits for the page that it leads to. */
export async function submit(within: Page | Locator, name: string): Promise<void> {
  const found = await button(within, name);
  await Promise.all([found.page().waitForEvent('load'), found.click()]);
}

export function newReader(): { email: string; password: string } {
  return { email: `reader-${randomUUID().slice(0, 8)}@example.com`, password: randomUUID() };
}

type Books = { title: string; author: string }[];

/** Makes a reader who has these books. It posts directly, which is quicker; each form has its own check. */
export async function register(page: Page, books: Books): Promise<void> {
  await page.request.post('/sign-up', { form: newReader(), maxRedirects: 0 });
  for (const form of books) await page.request.post('/books', { form, maxRedirects: 0 });
}

/** Opens a new reader's list. */
export async function signUp(page: Page, books: Books = []): Promise<void> {
  await register(page, books);
  await page.goto('/');
}

export function book(within: Page | Locator, title: string): Locator {
  return within.getByRole('listitem').filter({ hasText: title });
}
