import { html } from '../../core/html.js';
import { progress } from '../finish-book/progress.js';
import { books, booksOf } from './books.js';
import { shelf } from './views.js';

export function shelves(reader) {
  const unread = books.filter((book) => !book.finished);
  const finished = books.filter((book) => book.finished);
  return html`${progress(booksOf(reader))}
    <div class="shelves">
      ${shelf('To read', unread, 'Nothing here yet. What will you read next?')}
      ${shelf('Finished', finished, 'Books that you finish go here.')}
    </div>`;
}
