import { book, expect, signUp, submit, test, unique } from './fixtures';

test('a reader finishes a book and sees their progress', async ({ page }) => {
  const [read, unread] = [unique('The Odyssey'), unique('Jane Eyre')];
  const toRead = page.getByRole('region', { name: 'To read' });
  await signUp(page, [
    { title: read, author: 'Homer' },
    { title: unread, author: 'Charlotte Brontë' },
    { title: unique('The Time Machine'), author: 'H. G. Wells' },
  ]);

  await test.step('1: Finish moves the book to the other shelf', async () => {
    await submit(book(toRead, read), 'Finish');
    await expect(book(page.getByRole('region', { name: 'Finished' }), read)).toBeVisible();
    await expect(book(toRead, read)).toBeHidden();
    await expect(book(toRead, unread)).toBeVisible();
  });

  await test.step('2: the page counts the finished books', async () => {
    await expect(page.getByText('1 of 3 finished')).toBeVisible();
  });
});
