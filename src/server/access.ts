import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { UsageError } from '../contract/errors.js';
import { homeKey } from '../local/home-key.js';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

export function accessToken(): string {
  const set = process.env.STEADYHAND_TOKEN?.trim();
  const token = set || homeKey('token').trim();
  if (/^[\w.~+/=-]{24,512}$/.test(token)) return token;
  throw new UsageError(
    `${set ? 'STEADYHAND_TOKEN' : 'The file "token" in the home folder'} must hold 24 to 512 letters, digits and . ~ + / = _ -. Make one with: openssl rand -hex 32`,
  );
}

/** Refuses a name that only points here (DNS rebinding), and any call that another site's page makes. */
export function ownOriginOnly(origins: string[]): MiddlewareHandler {
  const hosts = origins.map((origin) => new URL(origin).host);
  return ({ req }, next) => {
    const { host, hostname, origin: own } = new URL(req.url);
    // Any port will do on loopback, since a tunnel or a container may map it to another.
    if (!LOOPBACK.includes(hostname) && !hosts.includes(host))
      throw new HTTPException(403, {
        message: `This server is not ${host}. To reach it under that name, start it with --origin.`,
      });
    const origin = req.header('origin');
    if (origin !== undefined && origin !== own && !origins.includes(origin))
      throw new HTTPException(403, { message: 'Pages of another origin may not call this server.' });
    return next();
  };
}

/** A header and never a cookie: a browser sends cookies to every port of a host, and so to any local site. */
export function tokenOnly(token: string): MiddlewareHandler {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return (context, next) => {
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (timingSafeEqual(hash(given), hash(token))) return next();
    context.header('www-authenticate', 'Bearer');
    throw new HTTPException(401, {
      message: 'Send the token that `steadyhand serve` prints, as "Authorization: Bearer TOKEN".',
    });
  };
}
