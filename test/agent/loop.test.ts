import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SAY } from '../../src/agent/prompts.ts';
import { answersIn, BRIEF, DONE, echo, scripted, tool } from './scripted.ts';

const FINISHED = { kind: 'finished', summary: 'Done' };

test('each request is the one before, with the reply and its results added', async () => {
  const { run, requests } = scripted([echo('a', 'b'), echo('c'), DONE]);
  expect(await run()).toEqual(FINISHED);
  expect(requests[0].messages).toEqual([{ role: 'user', text: BRIEF }]);
  expect(requests[2].messages.slice(0, 3)).toEqual(requests[1].messages);
  expect(requests.map(answersIn)).toEqual([[], ['a', 'b'], ['a', 'b', 'c']]);
});

test('reads run together, and any other call waits for them and runs alone', async () => {
  const log = [];
  async function slow(text) {
    log.push(`+${text}`);
    await tick();
    log.push(`-${text}`);
    return text;
  }
  const calls = ['read a', 'read b', 'change c', 'read d'].map((line) => line.split(' '));
  const tools = [tool('read', slow), tool('change', slow, { alone: () => true })];
  await scripted([{ calls: calls.map(([name, text]) => [name, { text }]) }, DONE], { tools }).run();
  expect(log.join(' ')).toBe('+a +b -a -b +c -c +d -d');
});

test('talk gets one reminder each time, and ends the run when it comes twice in a row', async () => {
  const talk = { text: 'All done' };
  expect(await scripted([talk, echo('a'), talk, DONE]).run()).toEqual(FINISHED);
  expect(await scripted([talk, talk]).run()).toMatchObject({
    reason: 'incomplete',
    summary: expect.stringContaining('All done'),
  });
});

test.each([
  ['in a reply that was cut off', { ...echo('a'), cut: 'the output limit' }, [SAY.cut('the output limit')]],
  ['past the limit for one reply', echo('a', 'b', 'c'), ['a', 'b', SAY.tooMany(2)]],
  ['after finish', { calls: [...DONE.calls, ...echo('a').calls] }, [SAY.finished, SAY.ended]],
])('a call %s is answered, and does not run', async (_name, turn, answers) => {
  const { run, history, events } = scripted([turn, DONE], { limits: { tool_calls_per_iteration: 2 } });
  await run();
  expect(answersIn(history).slice(0, answers.length)).toEqual(answers);
  expect(events.filter(({ type }) => type === 'tool_result').map(({ subject }) => subject)).not.toContain(
    turn.calls.at(-1)[1].text,
  );
});

test('a plan is not submitted in the reply in which an edit failed', async () => {
  const edit = (text) => (text === 'bad' ? Promise.reject(new Error('No match')) : 'Edited');
  const tools = [
    tool('edit_file', edit, { effects: () => [{ kind: 'write', path: 'src/a.js' }] }),
    tool('submit_plan', () => 'Submitted'),
  ];
  const gate = { plan: { paths: ['src/a.js'] } };
  const turn = (...texts) => ({ calls: [...texts.map((text) => ['edit_file', { text }]), ['submit_plan', {}]] });
  const { run, history } = scripted([turn('bad', 'good'), turn('good'), DONE], { tools, gate });
  await run();
  expect(answersIn(history).slice(0, 5)).toEqual(['No match', 'Edited', SAY.afterFailedEdit, 'Edited', 'Submitted']);
});

test('an unknown tool, bad arguments and a tool that throws are results that the model can act on', async () => {
  const tools = [tool('broken', () => Promise.reject(new Error('Disk full')))];
  const turn = {
    calls: [
      ['nope', {}],
      ['echo', { text: 1 }],
      ['broken', {}],
    ],
  };
  const { run, requests } = scripted([turn, DONE], { tools });
  expect(await run()).toEqual(FINISHED);
  expect(answersIn(requests[1]).join('\n')).toMatch(/no tool "nope".*Not run.*text.*Disk full/s);
});

test.each([
  ['iterations', 3],
  ['tokens', 300],
])('limits.%s is warned of once, and then no request is made', async (key, most) => {
  const { run, requests, history } = scripted(
    [...'abcd'].map((text) => echo(text)),
    { limits: { [key]: most } },
  );
  expect(await run()).toMatchObject({ reason: 'limit', summary: expect.stringContaining(`limits.${key}`) });
  expect(requests).toHaveLength(3);
  expect(requests[2].messages.at(-1).text).toContain('nearly used up');
  expect(history.messages.filter(({ text }) => text?.includes('nearly used up'))).toHaveLength(1);
});

test('a repeated call is warned of in its result, and then ends the run', async () => {
  const { run, history } = scripted(Array(9).fill(echo('a')));
  expect(await run()).toMatchObject({ reason: 'stuck' });
  expect(answersIn(history)).toEqual(['a', 'a', `a\n\n${SAY.loop}`, 'a', 'a']);
});

test("a hook's veto declines the call", async () => {
  const { run, events } = scripted([echo(...'abcde')], { veto: 'Not today' });
  expect(await run()).toMatchObject({ reason: 'blocked', summary: expect.stringContaining('Not today') });
  expect(events.map(({ type }) => type)).not.toContain('tool_result');
});

test("the provider's failure is returned, and a cancellation is thrown before the next request", async () => {
  expect(await scripted([{ kind: 'failure', error: 'Down' }]).run()).toMatchObject({
    reason: 'model',
    summary: 'Down',
  });

  const controller = new AbortController();
  const tools = [tool('cancel', () => controller.abort('SIGINT') ?? '')];
  const { run, requests } = scripted([{ calls: [['cancel', {}]] }, DONE], { tools, signal: controller.signal });
  await expect(run()).rejects.toBe('SIGINT');
  expect(requests).toHaveLength(1);
});

test('a secret in a reply or a result is not sent back', async () => {
  const { run, requests } = scripted([{ ...echo('a SECRET'), text: 'SECRET' }, DONE]);
  await run();
  expect(answersIn(requests[1])).toEqual(['a [REDACTED]']);
  expect(JSON.stringify(requests[1].messages)).not.toContain('SECRET');
});

test('a resumed conversation answers the call that was interrupted, and does not run it again', async () => {
  const pending = { role: 'assistant', text: '', calls: [{ id: 'old', name: 'echo', arguments: '{"text":"a"}' }] };
  const { run, requests } = scripted([DONE], { earlier: [{ role: 'user', text: BRIEF }, pending] });
  await run();
  expect(answersIn(requests[0])).toEqual([SAY.interrupted]);
  expect(requests[0].messages.at(-1).text).toBe(SAY.resume);
});
