import swagger from '@fastify/swagger';
import Fastify, { type FastifyInstance, type FastifySchema, type RouteOptions } from 'fastify';
import { z } from 'zod';
import { packageInfo } from '../../contract/package-info.js';
import type { DescribedResponse } from './responses.js';

const TAGS = [
  { name: 'Skills', description: 'The three levels: discover, activate, read.' },
  { name: 'Protocols', description: 'The same skills, for installers and MCP hosts.' },
  { name: 'Operations', description: 'Health, sources, diagnostics and metrics.' },
  { name: 'Pages', description: 'Read-only HTML for people.' },
];

type JsonSchema = Record<string, unknown>;

/** Converts zod schemas, and gathers the named ones as components. */
class Converter {
  readonly components: Record<string, JsonSchema> = {};

  convert(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
    // Wrapped, a named schema becomes a reference like any other.
    const converted = z.toJSONSchema(z.object({ wrapped: schema }), {
      io,
      override({ zodSchema, jsonSchema }) {
        // zod drops the examples of an input that holds a preprocessed field, and ours are all inputs as sent.
        const { examples } = z.globalRegistry.get(zodSchema) ?? {};
        if (Array.isArray(examples)) jsonSchema.examples = examples;
        // Later releases may add fields.
        if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        delete jsonSchema.id;
      },
    });
    const { properties, $defs } = JSON.parse(
      JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
    ) as {
      properties: { wrapped: JsonSchema };
      $defs?: Record<string, JsonSchema>;
    };
    Object.assign(this.components, $defs);
    return properties.wrapped;
  }

  response({ description, content, headers }: DescribedResponse): JsonSchema {
    const mapped = <Value>(entries: Record<string, Value>, map: (value: Value) => unknown) =>
      Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, map(value)]));
    return {
      description,
      ...(headers && { headers: mapped(headers, (text) => ({ description: text, schema: { type: 'string' } })) }),
      ...(content && { content: mapped(content, ({ schema }) => ({ schema: this.convert(schema, 'output') })) }),
    };
  }

  request({ params, querystring, body, ...prose }: FastifySchema): FastifySchema {
    const inputs = Object.entries({ params, querystring, body }).filter(([, schema]) => schema !== undefined);
    const json = JSON.stringify(
      Object.fromEntries(inputs.map(([part, schema]) => [part, this.convert(schema as z.ZodType, 'input')])),
    );
    return { ...prose, ...(JSON.parse(json.replaceAll('"*"', '"path"')) as FastifySchema), response: undefined };
  }
}

/**
 * A second app that holds only the routes' descriptions. It is made when somebody asks, so that
 * the service itself starts without any of this.
 */
export async function describeRoutes(
  routes: readonly RouteOptions[],
  baseUrl: string | undefined,
): Promise<FastifyInstance> {
  const converter = new Converter();
  const responses = new Map<string, JsonSchema>();
  const app = Fastify({ exposeHeadRoutes: false });
  app.setValidatorCompiler(() => () => true);

  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: packageInfo.name,
        version: packageInfo.version,
        description:
          'Hands Agent Skills to AI agents in three levels. Every GET route also answers HEAD, and any other method is 405 `method_not_allowed`.',
        license: { name: 'MIT', identifier: 'MIT' },
      },
      servers: [{ url: baseUrl ?? '/' }],
      tags: TAGS,
      security: [{}, { bearer: [] }, { basic: [] }],
      components: {
        securitySchemes: {
          bearer: { type: 'http', scheme: 'bearer', description: 'An API key or an OIDC token.' },
          basic: { type: 'http', scheme: 'basic', description: 'Any user name, and an API key as the password.' },
        },
      },
    },
    // The plugin would rewrite references and examples in responses, so those go in after it has run.
    transformObject(built) {
      const document = (built as { openapiObject: JsonSchema }).openapiObject as {
        paths: Record<string, Record<string, JsonSchema>>;
        components: JsonSchema;
      };
      for (const operation of Object.values(document.paths).flatMap((item) => Object.values(item))) {
        operation.responses = responses.get(operation.operationId as string);
      }
      document.components.schemas = converter.components;
      return document as never;
    },
  });

  for (const { method, url, schema, config } of routes) {
    if (!schema?.operationId) continue;
    const own = schema.response as Record<string, DescribedResponse>;
    // Whatever has an ETag honours If-Match as well as If-None-Match.
    const described = Object.entries(
      304 in own ? { ...own, 412: { ...own[400], description: '`precondition_failed`' } } : own,
    );
    responses.set(
      schema.operationId,
      Object.fromEntries(described.map(([status, response]) => [status, converter.response(response)])),
    );
    app.route({
      method: [method].flat()[0]!,
      url: url.replace(/\*$/, ':path'),
      schema: { ...converter.request(schema), ...(config?.access === 'open' && { security: [] }) },
      handler: () => undefined,
    });
  }
  await app.ready();
  return app;
}
