import { book, button, expect, fill, newReader, register, submit, test, unique } from './fixtures';

test('a new reader adds and removes books that nobody else sees', async ({ page }) => {
  const [older, added, other] = [unique('Middlemarch'), unique('<b>Emma</b>'), unique('Frankenstein')];
  await register(page, [{ title: other, author: 'Mary Shelley' }]);
  await page.context().clearCookies();
  const { email, password } = newReader();
  await page.goto('/');
  await fill(page, { Email: email, Password: password });
  await submit(page, 'Create account');
  await fill(page, { Title: older, Author: 'George Eliot' });
  await submit(page, 'Add book');
  const titles = page.getByRole('listitem').getByRole('heading');
  await expect(titles, 'a reader sees only their own books').toHaveText([older]);

  await fill(page, { Title: added, Author: 'Jane Austen' });
  await submit(page, 'Add book');

  let question = '';
  page.once('dialog', (dialog) => {
    question = dialog.message();
    void dialog.dismiss();
  });
  await (await button(book(page, older), 'Remove')).click();
  expect(question, 'the dialog names the book').toContain(older);
  await page.reload();
  await expect(book(page, older), 'Cancel keeps the book').toBeVisible();
  await expect(book(page, added), 'a title appears as typed, with its author').toContainText('Jane Austen');

  page.once('dialog', (dialog) => void dialog.accept());
  await submit(book(page, older), 'Remove');
  await expect(book(page, older), 'OK removes the book').toBeHidden();
  await expect(book(page, added), 'the other book stays').toBeVisible();
});
