import { html } from './html.js';

export function page({ title, main, corner, status = 200 }) {
  const markup = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Nightstand</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
        <script type="module" src="/browser.js"></script>
      </head>
      <body>
        <header>
          <a class="brand" href="/">Nightstand</a>
          ${corner}
        </header>
        <main>${main}</main>
      </body>
    </html>`;
  const headers = { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' };
  return { status, headers, body: String(markup) };
}
