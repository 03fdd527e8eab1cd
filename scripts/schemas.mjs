// Writes the JSON Schemas that give editors completion for tasks and policies.
// Usage: node scripts/schemas.mjs [OUTDIR]
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';

const root = path.resolve(import.meta.dirname, '..');
const outdir = path.resolve(process.argv[2] ?? path.join(root, 'schemas'));

// Node 20 cannot import TypeScript, so the schemas are bundled in memory.
const contents = `
  export { toJSONSchema } from 'zod';
  export { policySchema } from './src/config/policy-schema.ts';
  export { taskSchema } from './src/config/task-schema.ts';`;
const { outputFiles } = buildSync({
  stdin: { contents, resolveDir: root },
  bundle: true,
  format: 'esm',
  platform: 'node',
  write: false,
});
const { toJSONSchema, policySchema, taskSchema } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
);

/** Wherever the loader takes a list it takes a single value too, and editors should not mark that as wrong. */
function withSingleValues(_key, node) {
  if (node?.type !== 'array') return node;
  const { type, items, ...rest } = node;
  return { ...rest, anyOf: [{ type, items }, items] };
}

/** Zod leaves out the default of a field that accepts several spellings. */
function withDefault({ zodSchema: { def }, jsonSchema }) {
  if (def.type === 'default') jsonSchema.default = def.defaultValue;
}

function write(name, schema, extra) {
  const { $schema, ...body } = toJSONSchema(schema, { io: 'input', target: 'draft-7', override: withDefault });
  const lenient = JSON.parse(JSON.stringify(body), withSingleValues);
  const json = JSON.stringify({ $schema, title: `gated-runner ${name}`, ...lenient, ...extra }, null, 2);
  fs.writeFileSync(path.join(outdir, `${name}.json`), `${json}\n`);
}

fs.mkdirSync(outdir, { recursive: true });
write('task', taskSchema(), { oneOf: [{ required: ['prompt'] }, { required: ['prompt_file'] }] });
write('policy', policySchema());
