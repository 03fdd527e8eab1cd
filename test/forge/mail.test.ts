import { expect, test } from 'vitest';
import { commandOrHint, parseCommand } from '../../src/forge/command.ts';

const FROM = 'runner[bot] <notifications@example.com>';

test.each([
  `Am 3. März 2026 um 10:15 schrieb ${FROM}:\n\n> The plan`,
  `Le mar. 3 mars 2026 à 10:15, runner[bot] <\nnotifications@example.com> a écrit :\n\n> The plan`,
  `2026年3月3日(火) 10:15 ${FROM}:\n> The plan`,
  `вт, 3 мар. 2026 г. в 10:15, ***@***.***:\n\n> The plan`,
  `El 3/3/2026 a las 10:15, ${FROM} escribió:\nThe plan`,
  `Von: ${FROM}\nGesendet: Dienstag, 3. März 2026 10:15\nAn: acme/shop\nBetreff: Re: Old\n\nThe plan`,
  `发件人： ${FROM}\n发送时间： 2026年3月3日 10:15\n收件人： acme/shop\n\nThe plan`,
])('quoted mail is no part of a note or of feedback: %j', (quoted) => {
  for (const verb of ['approve', 'reject'])
    expect(parseCommand(`/runner ${verb} abc Danke.\n\n${quoted}`)).toEqual({ verb, text: 'abc Danke.' });
});

test('feedback keeps a quote that its author chose', () => {
  const text = 'abc You wrote:\n> a.txt\nTake b.txt.';
  expect(parseCommand(`/runner reject ${text}`)?.text).toBe(text);
});

test.each([
  ['`/runner approve 0123abcd`', { verb: 'hint', text: '0123abcd' }],
  ['LGTM /runner approve', { verb: 'hint', text: '' }],
  ['> /runner approve 0123abcd\n\nShall we?', undefined],
])('%j approves nothing, and is taken as %j', (body, read) => expect(commandOrHint(body)).toEqual(read));
