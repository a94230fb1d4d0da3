import { html } from '../../core/html.js';

export function progress(books) {
  if (books.length === 0) return '';
  const finished = books.filter((book) => book.finished).length;
  return html`<label class="progress">
    <progress value="${finished}" max="${books.length}"></progress>
    ${finished} of ${books.length} finished
  </label>`;
}
