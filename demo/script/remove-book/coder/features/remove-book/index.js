import { html } from '../../core/html.js';
import { redirect, route } from '../../core/router.js';
import { save } from '../../core/store.js';
import { books, findBook } from '../add-book/books.js';
import { bookActions } from '../add-book/views.js';
import { signedIn } from '../sign-up/sessions.js';

function removeButton(book) {
  return html`<form method="post" action="/books/remove" data-confirm="Remove “${book.title}” from your list?">
    <button class="quiet" name="id" value="${book.id}">Remove</button>
  </form>`;
}

function removeBook({ reader, form }) {
  const book = findBook(reader, form.id);
  if (book) {
    books.splice(books.indexOf(book), 1);
    save();
  }
  return redirect('/');
}

bookActions.push(removeButton);
route('POST /books/remove', signedIn(removeBook));
