import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../../../support/program.js';
import { send, startService } from '../../../support/service.js';

// With no config there is no collection, identity provider or webhook secret.
const NEEDS_A_CONFIG = /\/collections\/\{id|oauth-protected-resource|webhook/;

const serveShipped = () => startService({ sources: [{ id: 'skills', dir: join(PROJECT, 'skills') }] });
const exampleOf = ({ example, examples, schema }) =>
  example ?? Object.values(examples ?? {})[0]?.value ?? schema.example ?? schema.examples?.[0];

/** As Swagger UI fills it in. For a body with no example it would make one up, so that is a fault. */
function prefilled(template, { parameters = [], requestBody, responses }) {
  let path = template;
  const query = new URLSearchParams();
  for (const parameter of parameters) {
    const value = exampleOf(parameter) ?? (parameter.required ? parameter.schema.enum?.[0] : undefined);
    if (parameter.in === 'path') path = path.replace(`{${parameter.name}}`, encodeURIComponent(value));
    else if (value !== undefined) query.set(parameter.name, value);
  }
  const [type, content] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const example = content && exampleOf(content);
  if (content) expect(example, template).toBeDefined();
  const accept = Object.keys(responses[200]?.content ?? { '*/*': {} }).join(', ');
  return {
    path: `${path}?${query}`,
    headers: { accept, ...(type && { 'content-type': type }) },
    body: typeof example === 'object' ? JSON.stringify(example) : example,
  };
}

test('every example in /docs works on the shipped skills, unless it needs a config', async () => {
  const { get, url } = await serveShipped();
  const operations = Object.entries((await get('/docs/json')).json.paths)
    .filter(([template]) => !NEEDS_A_CONFIG.test(template))
    .flatMap(([template, item]) =>
      Object.entries(item).map(([method, operation]) => ({ template, method, operation })),
    );
  expect(operations.length).toBeGreaterThan(30);
  const failed = [];
  for (const { template, method, operation } of operations) {
    const { path, ...request } = prefilled(template, operation);
    const { status, text } = await send(url, path, { method: method.toUpperCase(), ...request });
    if (status >= 300) failed.push(`${method} ${path}: ${text}`);
  }
  expect(failed).toEqual([]);
});

test('Swagger UI’s files can be revalidated, and a missing one is the service’s own 404', async () => {
  const { get } = await serveShipped();
  const { headers } = await get('/docs/static/index.css');
  expect((await get('/docs/static/index.css', { 'if-none-match': headers.etag })).status).toBe(304);
  expect((await get('/docs/static/nothing')).json).toMatchObject({ code: 'not_found' });
});
