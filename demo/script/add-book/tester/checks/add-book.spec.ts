import { book, expect, fill, signUp, submit, test, unique } from './fixtures';

test('a reader adds a book that nobody else sees', async ({ page }) => {
  const [older, added, other] = [unique('Middlemarch'), unique('<b>Emma</b>'), unique('Frankenstein')];
  const titles = page.getByRole('listitem').getByRole('heading');
  await signUp(page, [{ title: older, author: 'George Eliot' }]);
  await fill(page, { Title: added, Author: 'Jane Austen' });
  await submit(page, 'Add book');

  await page.reload();
  await expect(book(page, added)).toContainText('Jane Austen');
  await expect(titles, 'titles appear as typed, newest first').toContainText([added, older]);

  await signUp(page, [{ title: other, author: 'Mary Shelley' }]);
  await expect(titles, 'another reader sees only their own books').toHaveText([other]);
});
