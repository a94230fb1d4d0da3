import { randomUUID } from 'node:crypto';

/** Somebody with details to sign up with, and cookies of their own. */
export function newVisitor() {
  const reader = { email: `reader-${randomUUID()}@example.com`, password: randomUUID() };
  let cookie = '';

  /** Posts a form, or gets a page, and follows redirects as a browser would. */
  async function visit(path, form) {
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const response = await fetch(process.env.APP_URL + path, { ...post, headers: { cookie }, redirect: 'manual' });
    cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    return response.headers.has('location') ? visit(response.headers.get('location')) : response.text();
  }
  return { reader, visit };
}
