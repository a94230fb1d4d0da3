import { html } from '../../core/html.js';
import { page } from '../../core/page.js';
import { route } from '../../core/router.js';
import { shelves } from '../add-book/shelves.js';
import { addForm } from '../add-book/views.js';
import { signedIn } from '../sign-up/sessions.js';
import { accountCorner } from '../sign-up/views.js';

function home({ reader }) {
  const main = html`<div class="masthead">
      <h1>Your reading list</h1>
      ${addForm}
    </div>
    ${shelves(reader)}`;
  return page({ title: 'Your reading list', corner: accountCorner(reader), main });
}

route('GET /', signedIn(home));
