import { randomUUID } from 'node:crypto';
import { redirect } from '../../core/router.js';
import { save, table } from '../../core/store.js';

const sessions = table('sessions');

// SameSite keeps other sites from posting forms in a reader's name.
const setCookie = (value) => ({ 'set-cookie': `nightstand=${value}; Path=/; HttpOnly; SameSite=Lax` });

export function signIn(reader) {
  const token = randomUUID();
  sessions.push({ token, email: reader.email });
  save();
  return redirect('/', setCookie(token));
}

export function signOut(session) {
  sessions.splice(sessions.indexOf(session), 1);
  save();
  return redirect('/sign-in', setCookie('; Max-Age=0'));
}

/** Adds `reader` and `session` to what a handler gets, and turns visitors away. */
export function signedIn(handler) {
  return (request) => {
    const token = /(?:^|; )nightstand=([^;]+)/.exec(request.cookie)?.[1];
    const session = sessions.find((row) => row.token === token);
    if (!session) return redirect('/sign-up');
    const reader = table('readers').find((row) => row.email === session.email);
    return handler({ ...request, reader, session });
  };
}
