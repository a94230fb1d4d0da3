import { table } from '../../core/store.js';

export const books = table('books');

export const booksOf = (reader) => books.filter((book) => book.owner === reader.email);

export const findBook = (reader, id) => booksOf(reader).find((book) => book.id === id);
