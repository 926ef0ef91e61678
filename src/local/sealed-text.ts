import { createPrivateKey, createPublicKey, generateKeyPairSync } from 'node:crypto';

// A person's secret reaches a host through Temporal. Sealed for that host, it is unreadable in the history.

export function newSealingKeys(): { publicKey: string; privateKey: string } {
  return generateKeyPairSync('x25519', {
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
}

export async function sealText(text: string, publicKey: string): Promise<string> {
  const { CompactEncrypt } = await import('jose');
  return new CompactEncrypt(new TextEncoder().encode(text))
    .setProtectedHeader({ alg: 'ECDH-ES', enc: 'A256GCM' })
    .encrypt(createPublicKey(publicKey));
}

export async function unsealText(sealed: string, privateKey: string): Promise<string> {
  const { compactDecrypt } = await import('jose');
  return new TextDecoder().decode((await compactDecrypt(sealed, createPrivateKey(privateKey))).plaintext);
}
