import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { WebhookProof } from '../../access/webhook.js';
import type { SourceSettings } from '../../config/schema.js';
import { webhookSecretOf } from '../../config/secret-file.js';
import { CatalogError } from '../../contract/errors.js';
import { MIB } from '../../skill/limits.js';
import type { App, Services } from '../context.js';
import { jsonResponse, openProblems } from '../openapi/responses.js';

// GitHub and GitLab both send at most 25 MB.
const MAX_BODY_BYTES = 25 * MIB;

const tooLarge = () => new CatalogError('too_large', 'The request body is over the limit of 25 MiB.');

/** Hands over each chunk and keeps none. */
function readBody(body: IncomingMessage, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    if (Number(body.headers['content-length']) > MAX_BODY_BYTES) return reject(tooLarge());
    let bytes = 0;
    body
      .on('data', (chunk: Buffer) => ((bytes += chunk.length) > MAX_BODY_BYTES ? reject(tooLarge()) : take(chunk)))
      .on('end', resolve)
      .on('close', () => reject(new CatalogError('invalid_request', 'body: must be complete')));
  });
}

/** For the log alone. The caller must not learn which sources exist. */
function whyRefused(entry: SourceSettings | undefined, hasSecret: boolean): string {
  if (!entry) return 'There is no such source';
  if ((entry.webhookSecretEnv ?? entry.webhookSecretFile) === undefined)
    return 'The source has no webhookSecretEnv or webhookSecretFile';
  return hasSecret
    ? 'The signature or token does not match'
    : 'The variable or file with the secret is missing or empty';
}

export async function webhookRoutes(app: App, { catalog, environment }: Services): Promise<void> {
  // The body says nothing that a fetch does not, so it is only hashed, as it arrives.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));

  app.post('/sources/:id/webhook', {
    config: { access: 'open' },
    schema: {
      operationId: 'receiveWebhook',
      summary: 'Let a git host start a fetch',
      description:
        'Takes GitHub’s `X-Hub-Signature-256`, Bitbucket’s `X-Hub-Signature`, or GitLab’s `Webhook-Signature` or `X-Gitlab-Token`, for the source’s webhook secret, with any body up to 25 MiB. A wrong secret and an unknown source get the same 401.',
      tags: ['Operations'],
      params: z.object({ id: z.string().meta({ description: 'The source’s id.', examples: ['skills'] }) }),
      response: {
        202: jsonResponse('A fetch will follow.', z.object({ status: z.literal('accepted') })),
        ...openProblems('unauthorized', 'too_large'),
      },
    },
    async handler({ snapshot, params, headers, raw, audit }, reply) {
      const entry = snapshot.settings.sources.find(({ id }) => id === params.id);
      const secret = entry && webhookSecretOf(entry, environment);
      const proof = new WebhookProof(secret, headers);
      audit.source = entry?.id;
      await readBody(raw, (chunk) => proof.add(chunk));
      if (!proof.holds()) {
        audit.fault = whyRefused(entry, Boolean(secret));
        throw new CatalogError('unauthorized', 'This needs the signature or token of a source’s webhook.');
      }
      audit.caller = 'webhook';
      void reply.code(202).header('cache-control', 'no-store').send({ status: 'accepted' });
      // A reload may have dropped the source while the body came.
      if (catalog.snapshot.settings.sources.some(({ id }) => id === params.id)) catalog.catchUp(params.id);
      return reply;
    },
  });
}
