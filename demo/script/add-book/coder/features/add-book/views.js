import { html } from '../../core/html.js';

const CLOTH_COLOURS = ['#24493f', '#a9462a', '#27354f', '#8f6420', '#63304a', '#2c6470', '#566233'];

/** Other features push `(book) => markup` here to give every book a button. */
export const bookActions = [];

export const addForm = html`<form class="add" method="post" action="/books">
  <label>Title <input name="title" maxlength="120" autocomplete="off" required /></label>
  <label>Author <input name="author" maxlength="80" /></label>
  <button>Add book</button>
</form>`;

export function shelf(name, books, whenEmpty) {
  const content =
    books.length > 0
      ? html`<ul>
          ${books.map(card)}
        </ul>`
      : html`<p class="empty">${whenEmpty}</p>`;
  return html`<section class="shelf" aria-label="${name}">
    <h2>${name}</h2>
    ${content}
  </section>`;
}

function card(book) {
  return html`<li>
    <div class="cover" style="background-color: ${clothFor(book.title)}">
      <h3>${book.title}</h3>
      <p>${book.author}</p>
    </div>
    <div class="actions">${bookActions.map((action) => action(book))}</div>
  </li>`;
}

// Derived from the title, so that a book keeps its colour with nothing stored.
function clothFor(title) {
  const sum = Buffer.from(title).reduce((total, byte) => total + byte, 0);
  return CLOTH_COLOURS[sum % CLOTH_COLOURS.length];
}
