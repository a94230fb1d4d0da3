import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, fill, newReader, submit, test } from './fixtures';

test('a visitor signs up, signs out and signs in again', async ({ page }) => {
  const list = page.getByRole('heading', { name: 'Your reading list' });
  const { email, password } = newReader();
  await page.goto('/');
  await fill(page, { Email: email, Password: password });
  await submit(page, 'Create account');
  await expect(list).toBeVisible();
  await expect(page.getByRole('banner')).toContainText(email);

  await submit(page, 'Sign out');
  await fill(page, { Email: email, Password: 'not the password' });
  await submit(page, 'Sign in');
  await expect(page.getByRole('alert')).toHaveText('Wrong email or password.');

  await fill(page, { Password: password });
  await submit(page, 'Sign in');
  await expect(list).toBeVisible();

  const stored = readFileSync(join(process.env.DATA_DIR!, 'nightstand.json'), 'utf8');
  expect(stored).toContain(email);
  expect(stored, 'the password is not stored').not.toContain(password);
});
