/** What a program can rely on in a schema, as one short text for each field and each allowed value. */
function factsOfSchema(schema, at = ''): string[] {
  if (!schema) return [];
  if (schema.$ref) return [`${at} is ${schema.$ref.split('/').at(-1)}`];
  return [
    ...(schema.type ? [`${at} is ${schema.type}`] : []),
    ...(schema.pattern ? [`${at} ~ ${schema.pattern}`] : []),
    ...(schema.enum ?? []).map((value) => `${at} = ${value}`),
    ...(schema.anyOf ?? []).flatMap((choice) => factsOfSchema(choice, at)),
    ...factsOfSchema(schema.items, `${at}[]`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => factsOfSchema(field, `${at}.${name}`)),
  ];
}

function factsOfOperation({ operationId, parameters = [], requestBody, responses }) {
  const body = requestBody?.content['application/json']?.schema;
  const successes = Object.entries<ReturnType<JSON['parse']>>(responses).filter(([status]) => Number(status) < 300);
  return {
    offers: [
      operationId,
      ...Object.keys(responses),
      ...parameters.flatMap(({ name, schema }) => factsOfSchema(schema, name)),
      ...factsOfSchema(body, 'body'),
      ...successes.flatMap(([, { headers = {}, content = {} }]) => [
        ...Object.keys(headers),
        ...Object.keys(content).flatMap((type) => factsOfSchema(content[type].schema, type)),
      ]),
    ],
    demands: [...parameters.filter(({ required }) => required).map(({ name }) => name), ...(body?.required ?? [])],
  };
}

/** By operation and by named schema: what it offers, which may only grow, and what it demands, which may not. */
export function factsOfApi({ paths, components }) {
  const operations = Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((method) => [`${method} ${path}`, factsOfOperation(paths[path][method])]),
  );
  const schemas = Object.entries<ReturnType<JSON['parse']>>(components.schemas).map(([name, schema]) => [
    name,
    { offers: [...factsOfSchema(schema), ...(schema.required ?? []).map((field) => `always ${field}`)], demands: [] },
  ]);
  return Object.fromEntries([...operations, ...schemas]);
}

/** Whether a fact still holds. A value that was listed may now be one that a pattern allows. */
export function isOffered(fact: string, offers: string[] = []) {
  // No program relies on being refused.
  if (/^[45]\d\d$/.test(fact)) return true;
  const [at, value] = fact.split(' = ');
  const patterns = offers.filter((offer) => offer.startsWith(`${at} ~ `)).map((offer) => offer.slice(at.length + 3));
  return offers.includes(fact) || (value !== undefined && patterns.some((pattern) => new RegExp(pattern).test(value)));
}
