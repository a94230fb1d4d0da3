/** Whoever can use the dashboard can steer an agent. Any web page, and any user of the machine, can reach its port. */
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';

/** With any port, since an SSH tunnel may have another. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const SELF = ["'self'"];
const NONE = ["'none'"];

export const strictHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});

/** The Host check stops a name that was made to resolve to loopback, and the Origin check stops other pages. */
export const ownPageOnly: MiddlewareHandler = async (c, next) => {
  const { host = '', origin } = c.req.header();
  const own = LOOPBACK.test(host) && (origin === undefined || origin === `http://${host}`);
  return own ? next() : c.text('The dashboard answers only its own page, on loopback.', 403);
};

/** In the query and not a cookie, which a browser would also send to every other port, the app's among them. */
export function requireToken(token: string): MiddlewareHandler {
  return async (c, next) => {
    if (!(await timingSafeEqual(token, c.req.query('token') ?? '')))
      return c.text('This address lacks the right token. To get the whole address, type: pawl ui', 401);
    await next();
    c.header('Cache-Control', 'no-store');
  };
}
