import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openTranscript, readConversation } from '../../src/model/transcript.ts';
import { scratch } from '../support/scratch.ts';
import { open, requestOf } from './setup.ts';

const user = (text) => ({ role: 'user', text });
const said = (text, more) => ({ role: 'assistant', text, calls: [], ...more });

async function replay(name, mode = 'act') {
  const { model, events } = await open({ provider: 'replay', name }, { mode });
  return { model, events, next: (overrides) => model.complete(requestOf(overrides)) };
}

function record(root, name, ...messages) {
  const file = path.join(root, 'transcripts', `${name}.jsonl`);
  const transcript = openTranscript(file, { mode: name.slice(4), model: 'a/b' });
  for (const message of messages) transcript.append(message);
  return { file, transcript };
}

describe('a written script', () => {
  const SCRIPT = `
plan:
  - text: Planning
act:
  - calls: [{ tool: read_file, input: { path: a.txt } }, { tool: finish }]
  - { agent: scout, text: Found it }
`;

  test('plays the turns of its mode for nothing, says what it is, and ends clearly', async () => {
    const { model, events, next } = await replay(path.join(scratch({ 's.yaml': SCRIPT }), 's.yaml'));
    expect(events).toEqual([{ type: 'warning', message: expect.stringContaining('This is a replay') }]);
    expect(await model.priced()).toBe(true);
    const { message, usage } = await next();
    expect(usage).toMatchObject({ requests: 1, cost_usd: 0 });
    expect(message.calls).toMatchObject([
      { name: 'read_file', arguments: '{"path":"a.txt"}' },
      { name: 'finish', arguments: '{}' },
    ]);
    expect(await next()).toEqual({ kind: 'failure', error: expect.stringMatching(/ran out of act turns after 1 /) });
    expect((await next({ agent: 'scout' })).message.text).toBe('Found it');
  });

  test('is checked like any other configuration', async () => {
    const file = path.join(scratch({ 's.yaml': 'act:\n  - cals: []\n' }), 's.yaml');
    await expect(replay(file)).rejects.toThrow(/s\.yaml:2:5.*calls/s);
    await expect(replay(`${file}.gone`)).rejects.toThrow(/nothing to replay/);
  });
});

describe('a recording', () => {
  test('plays from a file, or from the newest transcript with turns in either folder', async () => {
    const root = scratch();
    const { file } = record(root, '001-act', user('Go'), said('Older'));
    record(root, '002-act', user('Go'), said('Newer'));
    record(root, '003-act', user('Go'));
    record(root, '004-plan', user('Go'), said('Planned'));
    const first = async (...source) => (await (await replay(...source)).next()).message.text;
    expect(await first(file)).toBe('Older');
    expect(await first(root)).toBe('Newer');
    expect(await first(path.dirname(file), 'plan')).toBe('Planned');
    await expect(replay(file, 'plan')).rejects.toThrow(/no recorded plan turns/);
  });

  test('is compacted where the run was, and keeps sub-agents and cut replies apart', async () => {
    const { file, transcript } = record(scratch(), '001-act', user('Go'), said('One', { cut: 'too long' }));
    transcript.append(said('Scouting'), 'scout');
    transcript.restart(said('Summary'));
    transcript.append(said('Two'));
    const { next } = await replay(file);
    expect(await next()).toMatchObject({ message: { text: 'One' }, cut: 'too long' });
    expect((await next()).kind).toBe('overflow');
    expect((await next({ purpose: 'summary' })).message.text).toBe('Summary');
    expect((await next({ agent: 'scout' })).message.text).toBe('Scouting');
    expect((await next({ purpose: 'summary' })).message.text).toMatch(/no summary/);
    expect((await next()).message.text).toBe('Two');
  });
});

describe('a transcript', () => {
  test("gives the main agent's conversation since the last restart, less a torn line", () => {
    const { file, transcript } = record(scratch(), '001-act', user('Old'));
    const reply = said('Line\nbreak', { raw: { model: 'a/b', value: [{ signature: 'sig' }] } });
    transcript.restart(said('Summary'));
    transcript.append(user('Fresh'));
    transcript.restart(said('Its own'), 'scout');
    transcript.append(user('Look'), 'scout');
    transcript.append(reply);
    fs.appendFileSync(file, '{"version":1,"type":"mess');
    expect(readConversation(file)).toEqual([user('Fresh'), reply]);
  });

  test.each(['not JSON', '{"version":2,"type":"start"}', '{"version":1,"type":"message"}'])('refuses %s', (line) => {
    const { file } = record(scratch(), '001-act');
    fs.appendFileSync(file, `${line}\n`);
    expect(() => readConversation(file)).toThrow(/001-act\.jsonl:2: /);
  });
});
