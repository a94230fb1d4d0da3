import { html } from '../../core/html.js';
import { page } from '../../core/page.js';
import { route } from '../../core/router.js';
import { signedIn } from '../sign-up/sessions.js';
import { accountCorner } from '../sign-up/views.js';

function home({ reader }) {
  return page({ title: 'Your reading list', corner: accountCorner(reader), main: html`<h1>Your reading list</h1>` });
}

route('GET /', signedIn(home));
