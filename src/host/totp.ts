import { TOTP, URI } from 'otpauth';

/** From a base32 seed as sites print it, or the `otpauth://` URI of their QR code. Throws if it is neither. */
export function totpFrom(seed: string): { generate(): string } {
  return seed.startsWith('otpauth://') ? URI.parse(seed) : new TOTP({ secret: seed.replaceAll(/[\s-]/g, '') });
}
