import { createHmac, hash, randomBytes, timingSafeEqual, type Hmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

const SIGNING_TOKEN = /^whsec_([\w+/-]{16,}=*)$/;
const MAX_SIGNATURES = 8;

/** Compares digests, so that the time taken does not even tell a length. */
function isSame(header: string | string[] | undefined, expected: string): boolean {
  // Node reads a header's bytes as Latin-1.
  const given = Buffer.from(String(header), 'latin1');
  return header !== undefined && timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
}

/**
 * Tells whether a webhook's sender knows a secret. GitHub and Bitbucket sign the body with it. GitLab sends it as it
 * is or, given a signing token, signs as Standard Webhooks says. A replay can only start a fetch, so age plays no part.
 */
export class WebhookProof {
  readonly #secret: string;
  readonly #ofBody: Hmac;
  readonly #ofDelivery: Hmac;

  /** With no secret it does the same work for one that nobody knows, so that the two cannot be told apart. */
  constructor(
    secret: string | undefined,
    private readonly headers: IncomingHttpHeaders,
  ) {
    const unknowable = randomBytes(32).toString('hex');
    this.#secret = secret || unknowable;
    this.#ofBody = createHmac('sha256', this.#secret);
    const encodedKey = SIGNING_TOKEN.exec(this.#secret)?.[1];
    this.#ofDelivery = createHmac('sha256', encodedKey ? Buffer.from(encodedKey, 'base64') : this.#secret);
    this.#ofDelivery.update(`${String(headers['webhook-id'])}.${String(headers['webhook-timestamp'])}.`);
  }

  add(chunk: Buffer): void {
    this.#ofBody.update(chunk);
    this.#ofDelivery.update(chunk);
  }

  /** To be asked once, after the last chunk. */
  holds(): boolean {
    const { headers } = this;
    const ofBody = `sha256=${this.#ofBody.digest('hex')}`;
    const ofDelivery = `v1,${this.#ofDelivery.digest('base64')}`;
    const signatures = String(headers['webhook-signature']).split(/,? /, MAX_SIGNATURES);
    return [
      isSame(headers['x-hub-signature-256'], ofBody),
      isSame(headers['x-hub-signature'], ofBody),
      isSame(headers['x-gitlab-token'], this.#secret),
      ...signatures.map((signature) => isSame(signature, ofDelivery)),
    ].includes(true);
  }
}
