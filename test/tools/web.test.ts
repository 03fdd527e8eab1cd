import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { serve } from './serve.ts';
import { toolbox } from './toolbox.ts';

const policy = { network: { private: ['127.0.0.1'] } };
const web = (options) => toolbox(scratch(), { mode: 'plan', ...options, task: { tools: ['web'], ...options?.task } });

async function fetched(type, body, { status = 200, ...input } = {}) {
  const { url } = await serve((_, response) => response.writeHead(status, { 'content-type': type }).end(body));
  return (await web({ policy })).call('web_fetch', { url, ...input });
}

test('web_fetch turns HTML into text', async () => {
  const html = `<script>code()</script><h1>Title</h1><p hidden>unseen</p><p>A &amp; <a href="/b">B</a></p>
    <table><tr><td>1</td><td>2</td></tr></table>`;
  const { text } = await fetched('text/html', html);
  expect(text).toMatch(/^\[HTTP 200 from .*\]\nTitle\n\nA & B \[\/b\]\n\n1 \| 2/);
});

test('web_fetch drops a comment, and keeps one that the page shows', async () => {
  expect((await fetched('text/html', '<!-- unseen --><pre>&lt;!-- seen --&gt;</pre>')).text).toMatch(
    /\]\n<!-- seen -->$/,
  );
});

test('web_fetch honours a charset, pages, names a binary and reports a failure', async () => {
  expect((await fetched('text/plain; charset=koi8-r', Buffer.from([0xc4, 0xc1]))).text).toMatch(/\nда$/);
  expect((await fetched('application/json', '1\n2\n3', { offset: 3 })).text).toMatch(/\]\n3$/);
  expect((await fetched('image/gif', 'GIF89a\0\0\0')).text).toMatch(/a GIF image/);
  expect((await fetched('text/plain', 'line\n'.repeat(1_100_000))).text).toMatch(/only the first 5 MB.*offset 2001/s);
  expect(await fetched('text/plain', 'Gone', { status: 404 })).toMatchObject({
    error: true,
    outcome: 'HTTP 404, 1 line',
  });
});

test('web_fetch is under the URL policy', async () => {
  const { url, requests } = await serve(() => ({}));
  const { call } = await web();
  expect(await call('web_fetch', { url })).toMatchObject({ error: true });
  expect((await call('web_fetch', { url: 'file:///a' })).text).toMatch(/http or https/);
  expect(requests).toEqual([]);
});

test('the gate judges a redirect', async () => {
  const target = await serve(() => ({}));
  const location = target.url.replace('127.0.0.1', 'localhost');
  const { url } = await serve((_, response) => response.writeHead(302, { location }).end());
  const { text } = await web({ policy: { network: { allow: ['127.0.0.1'], private: ['127.0.0.1', 'localhost'] } } });
  expect(await text('web_fetch', { url })).toMatch(/redirect to localhost.* was refused/);
  expect(target.requests).toEqual([]);
});

const hit = { title: 'Title', url: 'https://example.com/' };
const env = { BRAVE_API_KEY: 'b', TAVILY_API_KEY: 't' };

test.each([
  [
    'brave',
    { web: { results: [{ ...hit, description: '<strong>A</strong> &lt;b&gt;' }] } },
    { url: '/res/v1/web/search?q=a%26b&count=8', headers: { 'x-subscription-token': 'b' } },
  ],
  [
    'tavily',
    { results: [{ ...hit, content: 'A <b>' }] },
    { method: 'POST', url: '/search', headers: { authorization: 'Bearer t' }, json: { query: 'a&b' } },
  ],
  ['searxng', { results: [{ ...hit, content: 'A <b>' }] }, { url: '/search?q=a%26b&format=json' }],
])('web_search through %s', async (provider, answer, request) => {
  const { url, requests } = await serve(() => answer);
  const { text } = await web({ env, task: { web_search: { provider, base_url: `${url}/` } } });
  expect(await text('web_search', { query: 'a&b' })).toBe('Title\nhttps://example.com/\nA <b>');
  expect(requests).toMatchObject([request]);
});

test.each([
  [() => ({}), /No results/],
  [(_, response) => response.writeHead(429).end(), /HTTP 429/],
  [(_, response) => response.writeHead(302, { location: '/elsewhere' }).end(), /HTTP 302/],
  [(_, response) => response.end('<html>'), /unknown format/],
])('web_search explains an answer with no results: %#', async (answer, message) => {
  const { url } = await serve(answer);
  const { text } = await web({ env, task: { web_search: { provider: 'brave', base_url: url } } });
  expect(await text('web_search', { query: 'a' })).toMatch(message);
});

test('web_search needs a provider, and its key at the start', async () => {
  expect((await web()).tools.map(({ name }) => name)).not.toContain('web_search');
  await expect(web({ task: { web_search: { provider: 'brave' } } })).rejects.toMatchObject({
    outcome: { status: 'invalid', summary: expect.stringContaining('BRAVE_API_KEY') },
  });
});
