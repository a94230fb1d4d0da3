import { html } from '../../core/html.js';
import { redirect, route } from '../../core/router.js';
import { save } from '../../core/store.js';
import { findBook } from '../add-book/books.js';
import { bookActions } from '../add-book/views.js';
import { signedIn } from '../sign-up/sessions.js';

function finishButton(book) {
  if (book.finished) return '';
  return html`<form method="post" action="/books/finish">
    <button class="quiet" name="id" value="${book.id}">Finish</button>
  </form>`;
}

function finishBook({ reader, form }) {
  const book = findBook(reader, form.id);
  if (book) {
    book.finished = true;
    save();
  }
  return redirect('/');
}

bookActions.push(finishButton);
route('POST /books/finish', signedIn(finishBook));
