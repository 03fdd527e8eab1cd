import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from '../src/cli/parse.ts';
import { loadConfig } from '../src/config/load.ts';
import { loadPolicy } from '../src/config/policy.ts';
import { ROOT } from './support/cli.ts';
import { read, scratch } from './support/scratch.ts';

const under = (folder) =>
  fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`);
const PAGES = ['README.md', ...under('docs'), ...under('examples')].filter((name) => name.endsWith('.md'));

/** A whole task or policy starts with its file's name as a comment. */
const blocks = PAGES.flatMap((page) =>
  [...read(ROOT, page).matchAll(/^```\w+\n(# ((task|policy)\.\w+).*?)^```/gms)].map(([, text, name, kind], index) => ({
    page,
    index,
    text,
    name,
    kind,
  })),
);

/** The files that the examples name. */
const NAMED = {
  'policy.yaml': 'sandbox: auto',
  'org-policy.yaml': 'sandbox: auto',
  'prompt.md': 'Fix it.',
  allowed_signers: 'a@example.com ssh-ed25519 AAAA',
};

const load = (kind, file, cwd) =>
  kind === 'task' ? loadConfig({ task: file, cwd, env: {} }) : loadPolicy({ policy: [file], cwd, env: {} });

test.each(blocks)('$kind $index of $page loads', async ({ text, name, kind }) => {
  const named = Object.fromEntries(Object.entries(NAMED).filter(([file]) => text.split(/[\s,[\]"']/).includes(file)));
  expect((await load(kind, name, scratch({ ...named, [name]: text }))).warnings).toEqual([]);
});

const examples = under('examples').filter(
  (name) => /\.ya?ml$/.test(name) && !/^(jobs|stages|plan|act|runner):/m.test(read(ROOT, name)),
);

test.each(examples)('%s loads', async (name) => {
  const kind = /^prompt(_file)?:/m.test(read(ROOT, name)) ? 'task' : 'policy';
  expect((await load(kind, name, ROOT)).warnings).toEqual([]);
});

test.each(examples.filter((name) => /^prompt(_file)?:/m.test(read(ROOT, name))))('%s names its policy', (name) => {
  expect(read(ROOT, name)).toMatch(/^policy: /m);
});

const proseOf = (page) => read(ROOT, page).replace(/^```.*?^```/gms, '');
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? path.join(path.dirname(page), file) : page;
    return !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('each message on the troubleshooting page is one that the runner gives', () => {
  const source = under('src')
    .flatMap((name) => (name.endsWith('.ts') ? read(ROOT, name) : []))
    .join('');
  const messages = [...read(ROOT, 'docs/troubleshooting.md').matchAll(/^\| "(.*?)" \|/gm)].map(([, text]) => text);
  expect(messages.length).toBeGreaterThan(10);
  expect(messages.filter((text) => !source.includes(text))).toEqual([]);
});

const commandLines = PAGES.flatMap((page) => read(ROOT, page).match(/^ *```sh\n.*?```/gms) ?? []).flatMap(
  (block) => block.match(/(?<=^ *(?:\w+=\S+ )*runner )[^#|>\n]*/gm) ?? [],
);

test.each(commandLines)("the manual's `runner %s` is a valid command", async (line) => {
  expect(await parse(line.match(/"[^"]*"|\S+/g))).toHaveProperty('command');
});
