import { html } from '../../core/html.js';
import { page } from '../../core/page.js';

export const signUpPage = (entered) =>
  accountPage({
    title: 'Start your list',
    action: 'Create account',
    autocomplete: 'new-password',
    other: html`Been here before? <a href="/sign-in">Sign in</a>`,
    ...entered,
  });

export const signInPage = (entered) =>
  accountPage({
    title: 'Welcome back',
    action: 'Sign in',
    autocomplete: 'current-password',
    other: html`New here? <a href="/sign-up">Create an account</a>`,
    ...entered,
  });

export function accountCorner(reader) {
  return html`<form class="corner" method="post" action="/sign-out">
    <span>${reader.email}</span>
    <button class="quiet">Sign out</button>
  </form>`;
}

function accountPage({ title, action, autocomplete, other, email, error }) {
  const main = html`<div class="welcome">
    <div class="pitch">
      <h1>Every book you mean to read, <em>in one quiet place.</em></h1>
      <div class="pile" aria-hidden="true">
        <span>Persuasion</span><span>The Odyssey</span><span>Frankenstein</span><span>Middlemarch</span>
      </div>
    </div>
    <form method="post">
      <h2>${title}</h2>
      ${error && html`<p role="alert">${error}</p>`}
      <label>Email <input name="email" type="email" value="${email}" autocomplete="email" required /></label>
      <label>Password <input name="password" type="password" autocomplete="${autocomplete}" required /></label>
      <button>${action}</button>
      <p>${other}</p>
    </form>
  </div>`;
  return page({ title, main, status: error ? 422 : 200 });
}
