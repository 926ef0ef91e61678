import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';
import { UsageError } from '../contract/errors.js';
import { homeKey } from '../local/home-key.js';
import { packageFile } from '../local/package.js';

const SEALED = Buffer.from('binary/steadyhand-sealed-v1');
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SHORTEST_KEY = 32;

/** A sealed payload holds the nonce, the tag, then the encrypted metadata (one line of JSON) and data. */
function seal({ metadata, data }: Payload, key: Buffer): Payload {
  const entries = Object.entries(metadata ?? {}).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const body = [cipher.update(`${JSON.stringify(entries)}\n`), cipher.update(data ?? Buffer.alloc(0)), cipher.final()];
  return { metadata: { encoding: SEALED }, data: Buffer.concat([nonce, cipher.getAuthTag(), ...body]) };
}

/** Anything that this key did not seal reads as `undefined`. Throwing would let a stranger stall the run for good. */
function unseal({ data }: Payload, key: Buffer): Payload {
  try {
    const sealed = data ?? Buffer.alloc(0);
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const plain = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    const lineEnd = plain.indexOf('\n');
    const entries: [string, string][] = JSON.parse(plain.toString('utf8', 0, lineEnd));
    return {
      metadata: Object.fromEntries(entries.map(([name, text]) => [name, Buffer.from(text, 'base64')])),
      data: new Uint8Array(plain.subarray(lineEnd + 1)),
    };
  } catch {
    return { metadata: { encoding: Buffer.from('binary/null') } };
  }
}

/**
 * The data converter that seals payloads and failure messages, for a Temporal client of your own.
 * With no argument it uses the embedded server's key; for a cluster, pass the value of STEADYHAND_PAYLOAD_KEY.
 */
export function sealedDataConverter(key: string = homeKey('payload.key')): DataConverter {
  if (key.trim().length < SHORTEST_KEY) {
    throw new UsageError(
      `A payload key (STEADYHAND_PAYLOAD_KEY, or payload.key in the home folder) needs at least ${SHORTEST_KEY} characters. ` +
        'Make one with `openssl rand -hex 32`.',
    );
  }
  const derived = Buffer.from(hkdfSync('sha256', key.trim(), '', SEALED, 32));
  const codec: PayloadCodec = {
    encode: async (payloads) => payloads.map((payload) => seal(payload, derived)),
    decode: async (payloads) => payloads.map((payload) => unseal(payload, derived)),
  };
  return { payloadCodecs: [codec], failureConverterPath: packageFile('dist/temporal/failure-converter.js') };
}
