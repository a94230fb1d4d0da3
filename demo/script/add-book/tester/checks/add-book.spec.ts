import { book, button, expect, fill, register, signUp, submit, test, unique } from './fixtures';

test('a reader adds and removes books', async ({ page }) => {
  const [older, added, other] = [unique('Middlemarch'), unique('<b>Emma</b>'), unique('Frankenstein')];
  await register(page, [{ title: other, author: 'Mary Shelley' }]);
  await page.context().clearCookies();
  await signUp(page, [{ title: older, author: 'George Eliot' }]);

  await test.step('3: a reader sees only their own books', async () => {
    await expect(page.getByRole('listitem').getByRole('heading')).toHaveText([older]);
  });

  await test.step('1: a title appears as typed, with its author', async () => {
    await fill(page, { Title: added, Author: 'Jane Austen' });
    await submit(page, 'Add book');
    await expect(book(page, added)).toContainText('Jane Austen');
  });

  await test.step('2: Cancel keeps the book, and OK removes it', async () => {
    let question = '';
    page.once('dialog', (dialog) => {
      question = dialog.message();
      void dialog.dismiss();
    });
    await (await button(book(page, older), 'Remove')).click();
    expect(question, 'the dialog names the book').toContain(older);
    await page.reload();
    await expect(book(page, older), 'Cancel keeps the book').toBeVisible();

    page.once('dialog', (dialog) => void dialog.accept());
    await submit(book(page, older), 'Remove');
    await expect(book(page, older), 'OK removes the book').toBeHidden();
    await expect(book(page, added), 'the other book stays').toBeVisible();
  });
});
