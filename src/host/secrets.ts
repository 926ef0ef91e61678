import { ActionError } from '../contract/errors.js';
import { mapStrings, SECRET } from '../contract/placeholders.js';
import type { PlatformName } from '../contract/platform.js';
import { onSites } from '../contract/sites.js';
import { unsealText } from '../local/sealed-text.js';
import { Mask } from './mask.js';
import type { Secret } from './protocol.js';
import { totpFrom } from './totp.js';

/** Fields that hold our own words, which a short secret must not garble. */
const OURS = new Set(['ref', 'role', 'format', 'outcome', 'kind']);

/** The secrets that one session may type: it fills them in, and masks them in all that is read back. */
export class Secrets {
  private readonly known = new Map<string, Secret>();
  private readonly masking = new Mask();

  constructor(
    private readonly platform: PlatformName,
    private readonly privateKey: string,
  ) {}

  async learn(secrets: Secret[]): Promise<void> {
    for (const secret of secrets) {
      if (secret.kind === 'sealed' && this.known.has(secret.name)) continue;
      // An answer sealed for an earlier session cannot be opened. Typing it then fails with a message.
      const text = secret.kind === 'sealed' ? await this.unseal(secret.text).catch(() => undefined) : secret.text;
      if (text === undefined) continue;
      this.known.set(secret.name, { ...secret, text });
      this.masking.add(secret.name, text);
    }
  }

  unseal(sealed: string): Promise<string> {
    return unsealText(sealed, this.privateKey);
  }

  /** `url` is that of the frame that will get the text. */
  fill(text: string, url: string | undefined): string {
    return text.replaceAll(SECRET, (_, name: string) => {
      const secret = this.known.get(name);
      if (!secret) throw new ActionError(`The secret ${name} is not one that this job may use.`);
      const allowed =
        this.platform === 'web' ? onSites(url ?? '', secret.sites) : secret.platforms.includes(this.platform);
      if (!allowed) {
        const place =
          this.platform === 'web' ? `outside ${secret.sites.join(', ') || 'its sites'}` : `on ${this.platform}`;
        throw new ActionError(`The secret ${name} may not be typed ${place}.`);
      }
      if (secret.kind !== 'totp') return secret.text;
      const code = totpFrom(secret.text).generate();
      this.masking.add(name, code);
      return code;
    });
  }

  isEmpty(): boolean {
    return this.known.size === 0;
  }

  mask(text: string): string {
    return this.masking.apply(text);
  }

  maskAll<T>(value: T): T {
    return this.isEmpty() ? value : mapStrings(value, (text, key) => (OURS.has(key) ? text : this.mask(text)));
  }
}
