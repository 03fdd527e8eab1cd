import { expect, test } from 'vitest';
import { TOOL_IDS } from '../../src/gate/aliases.ts';
import { specOf } from '../../src/tools/spec.ts';
import { scratch } from '../support/scratch.ts';
import { toolbox } from './toolbox.ts';

const EVERYTHING = {
  tools: ['git', 'web', 'memory', 'background', 'agents'],
  edit_tool: 'patch',
  web_search: { provider: 'searxng', base_url: 'http://127.0.0.1:1' },
};

test('a task that lists no group pays for nine tools, in 2,800 bytes', async () => {
  const specs = (await toolbox(scratch())).tools.map(specOf);
  expect(specs).toHaveLength(9);
  expect(JSON.stringify(specs).length).toBeLessThan(2800);
  expect(specs[0].parameters).toEqual({
    type: 'object',
    properties: { path: { type: 'string' }, offset: { type: 'integer' }, limit: { type: 'integer' } },
    required: ['path'],
  });
});

test('the gate knows every tool, and every schema is one that all providers take', async () => {
  const specs = (await toolbox(scratch(), { task: EVERYTHING })).tools.map(specOf);
  expect(specs).toHaveLength(20);
  for (const { name, parameters } of specs) {
    expect(TOOL_IDS).toContain(name);
    expect(JSON.stringify(parameters)).not.toMatch(/\$schema|\$ref|additionalProperties|anyOf|const/);
    for (const property of Object.values(parameters.properties)) expect(property.type).toBeDefined();
  }
});

test('a slip whose meaning is plain is mended, and any other is refused', async () => {
  const { tools } = await toolbox(scratch(), { task: { tools: ['git'] } });
  const parse = (name, input) => tools.find((tool) => tool.name === name).input.safeParse(input).data;
  expect(parse('read_file', { path: '12', offset: '3', limit: null })).toEqual({ path: '12', offset: 3 });
  const edit = { path: 'a', old_string: 'null', new_string: '' };
  expect(parse('edit_file', { ...edit, replace_all: 'false' })).toEqual({ ...edit, replace_all: false });
  expect(parse('git_safe', { args: '["git", "log"]' })).toEqual({ args: ['log'] });
  expect(parse('git_safe', { args: 'log -3' })).toBeUndefined();
  expect(parse('write_file', { path: 'a', content: null })).toBeUndefined();
  expect(parse('read_file', { path: 'a', offset: 'three' })).toBeUndefined();
});
