import fs from 'node:fs';
import { expect, test } from 'vitest';
import { finish, submit } from '../support/cli.ts';
import { example, FIX, json, RUN, shell, trail } from '../support/example.ts';
import { stage } from '../support/library.ts';
import { need } from '../support/programs.ts';
import { git, read } from '../support/scratch.ts';
import { serve } from '../tools/serve.ts';

const CHAIN = { paths: ['value.txt', 'released'], commands: ['bash check.sh && touch released'] };

test('the end of a chain does not run while its check is red, and the report says which part ran', async () => {
  const { root, say, approved } = await example();
  await approved(CHAIN);
  say(shell('bash check.sh'), shell('touch released'), FIX, finish());
  expect((await stage(root, 'act')).denied).toMatchObject([{ subject: 'touch released' }]);
  expect(fs.existsSync(`${root}/released`)).toBe(false);
  expect(read(root, `${RUN}/report.md`)).toContain('`bash check.sh` ran once: exit 1; `touch released` unused');
});

test('a chain can be run a part at a time, in one reply too', async () => {
  const { root, say, approved } = await example();
  await approved({ ...CHAIN, commands: ['grep -q fixed value.txt && touch released'] });
  say(FIX, { calls: ['grep -q fixed value.txt', 'touch released'].flatMap((part) => shell(part).calls) }, finish());
  expect(await stage(root, 'act')).toMatchObject({ changed: ['released', 'value.txt'], denied: [] });
});

test("a check that the model runs has the task's hosts, and another command does not", async (context) => {
  need(context, 'bwrap', 'curl');
  const { url } = await serve((_, response) => response.end());
  const { host } = new URL(url);
  const get = (name) => `curl -fsS ${url}/${name}`;
  const { root, say, approved, requests } = await example({
    task: { verify: [get('check')], hosts: [host] },
    policy: { sandbox: 'required', network: { private: [host] } },
  });
  await approved({ commands: [get('other')] });
  say(shell(get('check')), shell(get('other')), FIX, finish());
  await stage(root, 'act');
  const results = trail(root).filter(({ type, tool_id }) => type === 'tool_result' && tool_id === 'shell_exec');
  expect(results.map(({ ok }) => ok)).toEqual([true, false]);
  expect(JSON.stringify(requests[1])).toContain(`it reaches ${host}`);
});

test('submit_plan sends back what cannot work in the sandbox', async (context) => {
  need(context, 'bwrap');
  const { root, say, requests } = await example({ policy: { sandbox: 'required' } });
  say(submit({ commands: ['git mv a b', 'npm ci'] }), submit({ commands: ['npm ci'] }));
  await stage(root, 'plan');
  expect(JSON.stringify(requests[1])).toMatch(/Use move_file.*has no hosts/);
  expect(json(root, `${RUN}/plan.json`).risks).toEqual([expect.stringContaining('an install may fail: npm ci')]);
});

test('submit_plan sends back a file outside the sparse checkout', async () => {
  const { root, say, requests } = await example({ files: { 'out/a': '' } });
  git(root, 'sparse-checkout', 'set', '--cone', 'in');
  say(submit({ paths: ['out/a'] }), submit({ paths: ['value.txt'] }));
  expect((await stage(root, 'plan')).status).toBe('planned');
  expect(JSON.stringify(requests[1])).toContain('outside this sparse checkout');
});

test('a probe that ends in * leaves evidence, which the acting model is shown', async () => {
  const { root, approved, fix, requests } = await example({ task: { probes: ['bash check.sh *'] } });
  await approved();
  fix();
  await stage(root, 'act');
  expect(JSON.stringify(requests[1])).toContain('`bash check.sh` exited 1');
});
