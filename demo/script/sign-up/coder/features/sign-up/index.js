import { route } from '../../core/router.js';
import { table } from '../../core/store.js';
import { hashPassword, passwordMatches } from './passwords.js';
import { signedIn, signIn, signOut } from './sessions.js';
import { signInPage, signUpPage } from './views.js';

const readers = table('readers');
const findReader = (email) => readers.find((reader) => reader.email === email.toLowerCase());

route('GET /sign-up', () => signUpPage());
route('GET /sign-in', () => signInPage());

route('POST /sign-up', async ({ form: { email = '', password = '' } }) => {
  if (!email.includes('@')) return signUpPage({ email, error: 'Enter an email address.' });
  if (password.length < 8) return signUpPage({ email, error: 'Choose a password of 8 characters or more.' });

  // Hashing comes first: an await between the look-up and the push would let two sign-ups take one address.
  const reader = { email: email.toLowerCase(), password: await hashPassword(password) };
  if (findReader(email)) return signUpPage({ email, error: 'That address already has an account.' });
  readers.push(reader);
  return signIn(reader);
});

route('POST /sign-in', async ({ form: { email = '', password = '' } }) => {
  const reader = findReader(email);
  if (reader && (await passwordMatches(password, reader.password))) return signIn(reader);
  return signInPage({ email, error: 'Wrong email or password.' });
});

route(
  'POST /sign-out',
  signedIn(({ session }) => signOut(session)),
);
