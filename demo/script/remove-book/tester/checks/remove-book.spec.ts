import { book, button, expect, signUp, submit, test, unique } from './fixtures';

test('a reader removes a book only after confirming', async ({ page }) => {
  const [kept, unwanted] = [unique('Persuasion'), unique('Moby-Dick')];
  await signUp(page, [
    { title: kept, author: 'Jane Austen' },
    { title: unwanted, author: 'Herman Melville' },
  ]);

  let asked = '';
  page.once('dialog', (dialog) => {
    asked = `${dialog.type()}: ${dialog.message()}`;
    return dialog.dismiss();
  });
  await (await button(book(page, unwanted), 'Remove')).click();
  expect(asked).toBe(`confirm: Remove “${unwanted}” from your list?`);
  await page.reload();
  await expect(book(page, unwanted), 'Cancel keeps the book').toBeVisible();

  page.once('dialog', (dialog) => dialog.accept());
  await submit(book(page, unwanted), 'Remove');
  await expect(book(page, unwanted), 'OK removes the book').toBeHidden();
  await expect(book(page, kept)).toBeVisible();
});
