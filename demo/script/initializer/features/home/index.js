import { html } from '../../core/html.js';
import { page } from '../../core/page.js';
import { route } from '../../core/router.js';

route('GET /', () => page({ title: 'Welcome', main: html`<h1>Opening soon</h1>` }));
