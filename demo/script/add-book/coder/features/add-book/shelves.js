import { booksOf } from './books.js';
import { shelf } from './views.js';

export function shelves(reader) {
  return shelf('To read', booksOf(reader), 'Nothing here yet. What will you read next?');
}
