import { book, button, expect, signUp, submit, test } from './fixtures';

test('a reader removes a book', async ({ page }) => {
  await signUp(page, [
    { title: 'Middlemarch', author: 'George Eliot' },
    { title: 'Frankenstein', author: 'Mary Shelley' },
  ]);

  await test.step('1: Remove asks first, and Cancel keeps the book', async () => {
    let question = '';
    page.once('dialog', (dialog) => {
      question = dialog.message();
      void dialog.dismiss();
    });
    await (await button(book(page, 'Middlemarch'), 'Remove')).click();
    expect(question, 'the dialog names the book').toContain('Middlemarch');
    await page.reload();
    await expect(book(page, 'Middlemarch'), 'Cancel keeps the book').toBeVisible();
  });

  await test.step('2: OK removes that book and no other', async () => {
    page.once('dialog', (dialog) => void dialog.accept());
    await submit(book(page, 'Middlemarch'), 'Remove');
    await expect(book(page, 'Middlemarch'), 'OK removes the book').toBeHidden();
    await expect(book(page, 'Frankenstein'), 'the other book stays').toBeVisible();
  });
});
