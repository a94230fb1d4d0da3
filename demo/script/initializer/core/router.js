import { html } from './html.js';
import { page } from './page.js';

const MAX_FORM_LENGTH = 10_000;
const handlers = new Map();

/** A handler takes `{ form, cookie }` and returns `{ status, headers, body }`. */
export function route(methodAndPath, handler) {
  handlers.set(methodAndPath, handler);
}

export function redirect(location, headers = {}) {
  return { status: 303, headers: { location, ...headers } };
}

export async function dispatch(request, response) {
  const { status, headers, body } = await answer(request).catch((error) => {
    console.error(error);
    return problem(500, 'Something went wrong');
  });
  response.writeHead(status, headers).end(body);
}

async function answer(request) {
  const handler = handlers.get(`${request.method} ${request.url.split('?')[0]}`);
  if (!handler) return problem(404, 'There is no such page');

  let body = '';
  for await (const chunk of request.setEncoding('utf8')) {
    body += chunk;
    if (body.length > MAX_FORM_LENGTH) return problem(413, 'That is too much text');
  }
  return handler({ form: Object.fromEntries(new URLSearchParams(body)), cookie: request.headers.cookie ?? '' });
}

function problem(status, title) {
  return page({ status, title, main: html`<h1>${title}</h1>` });
}
