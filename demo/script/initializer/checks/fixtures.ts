import { randomUUID } from 'node:crypto';
import { expect as baseExpect, type Locator, type Page } from '@playwright/test';

export { test } from '@playwright/test';

// Pages arrive complete from the server, so what is missing once one has loaded will never come, and Playwright always
// finishes its first look, however short the time-out. Each step below asserts that its control is there before it
// acts: a missing one fails at once, while a slow machine is given time to click and to load.
export const expect = baseExpect.configure({ timeout: 250 });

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

/** Opens the list of a new reader who has these books. It posts directly, which is quicker than the forms. */
export async function signUp(page: Page, books: { title: string; author: string }[]): Promise<void> {
  const reader = { email: `reader-${randomUUID().slice(0, 8)}@example.com`, password: randomUUID() };
  await page.request.post('/sign-up', { form: reader, maxRedirects: 0 });
  for (const form of books) await page.request.post('/books', { form, maxRedirects: 0 });
  await page.goto('/');
}

export function book(within: Page | Locator, title: string): Locator {
  return within.getByRole('listitem').filter({ hasText: title });
}
