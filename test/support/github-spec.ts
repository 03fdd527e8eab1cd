import fs from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const spec = JSON.parse(fs.readFileSync(file, 'utf8'));
const ajv = addFormats(new Ajv({ strict: false, logger: false, code: { optimize: false } }));

const resolve = (node) =>
  node.$ref
    ? resolve(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], spec),
      )
    : node;

/** An OpenAPI schema as JSON Schema, which has no `nullable`. */
function jsonSchema(node) {
  if (Array.isArray(node)) return node.map(jsonSchema);
  if (!node || typeof node !== 'object') return node;
  const { nullable, example, ...rest } = resolve(node);
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, jsonSchema(value)]));
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

const validators = new Map();

function validate(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(jsonSchema(schema)));
  const check = validators.get(schema);
  if (!check(value)) throw new Error(`${what}: ${ajv.errorsText(check.errors)}`);
}

const BLANKS = { 'date-time': '2026-01-01T00:00:00Z', uri: 'https://example.test/', email: 'a@example.test' };

/** Fills in the required fields that the runner never reads. A field that GitHub does not have is an error. */
function complete(node, value) {
  const schema = resolve(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (schema.type === 'array') return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.type !== 'object') {
    const blank = { string: BLANKS[schema.format] ?? '', boolean: false }[schema.type] ?? 0;
    return value ?? schema.enum?.[0] ?? blank;
  }
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
  return Object.fromEntries(
    [...new Set([...(schema.required ?? []), ...given])].map((key) => {
      if (!schema.properties?.[key]) throw new Error(`GitHub has no field named ${key}`);
      return [key, complete(schema.properties[key], value?.[key])];
    }),
  );
}

const jsonOf = (part) => resolve(part).content?.['application/json']?.schema;

/** Holds a request to GitHub's own description of its API, and gives the function that does so for the reply. */
export function checkRequest(route, query, body) {
  const [method, path] = route.split(' ');
  const operation = spec.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${route}`);
  const parameters = operation.parameters.map(resolve);
  for (const [name, value] of query) {
    const parameter = parameters.find((one) => one.in === 'query' && one.name === name);
    if (!parameter) throw new Error(`${route} takes no ${name}`);
    validate(`${route} ${name}`, parameter.schema, parameter.schema.type === 'integer' ? Number(value) : value);
  }
  if (operation.requestBody) {
    const schema = jsonOf(operation.requestBody);
    validate(`${route} request`, schema, body);
    const unknown = Object.keys(body).find(
      (key) => !(schema.oneOf ?? [schema]).some(({ properties }) => properties?.[key]),
    );
    if (unknown) throw new Error(`${route} takes no ${unknown}`);
  }
  return (status, value) => {
    if (!operation.responses[status]) throw new Error(`${route} never answers ${status}`);
    const schema = jsonOf(operation.responses[status]);
    if (!schema) return value;
    const reply = complete(schema, value);
    validate(`${route} reply`, schema, reply);
    return reply;
  };
}
