import { randomUUID } from 'node:crypto';
import { redirect, route } from '../../core/router.js';
import { save } from '../../core/store.js';
import { signedIn } from '../sign-up/sessions.js';
import { books } from './books.js';

function addBook({ reader, form: { title = '', author = '' } }) {
  if (title.trim()) {
    books.unshift({ id: randomUUID(), owner: reader.email, title: title.trim(), author: author.trim() });
    save();
  }
  return redirect('/');
}

route('POST /books', signedIn(addBook));
