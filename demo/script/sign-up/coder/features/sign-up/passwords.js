import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';

const derive = (password, salt) => promisify(scrypt)(password, salt, 32);

export async function hashPassword(password) {
  const salt = randomBytes(16).toString('hex');
  return { salt, hash: (await derive(password, salt)).toString('hex') };
}

export async function passwordMatches(password, { salt, hash }) {
  return timingSafeEqual(await derive(password, salt), Buffer.from(hash, 'hex'));
}
