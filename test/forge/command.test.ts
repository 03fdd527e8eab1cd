import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommand, splitWord } from '../../src/forge/command.ts';
import { marked, markerOf } from '../../src/forge/marker.ts';

const ID = '0123456789abcdef0123456789abcdef';
const APPROVE = `/runner approve ${ID}`;

test.each([
  ['alone', APPROVE],
  ['with CRLF', `Looks right.\r\n${APPROVE}\r\n`],
  ['in other letter case', `/Runner APPROVE ${ID}`],
  ['with a byte order mark and a hard space', `\ufeff/runner\u00a0approve ${ID}`],
  ['before an HTML comment', `${APPROVE}<!-- sent by an app -->`],
  ['before an HTML trailer', `${APPROVE}\n\n<a href="https://app.test"><img src="x.png"></a>\n`],
  ['before a trailer on its line', `${APPROVE}<br><sub>Sent by an app</sub>`],
  ['before a signature', `${APPROVE}\r\n\r\n-- \r\nAlice`],
  ['from a phone', `${APPROVE}\n\nSent from my iPhone`],
  ['before the quoted mail', `${APPROVE}\n\nOn Mon, 5 Jan 2026, github-actions <\nx@y.test> wrote:\n\n> ## Plan`],
  ['below a quote', `> /runner reject ${ID} no\n\n${APPROVE}`],
  ['below a code block', `\`\`\`\n/runner plan\n\`\`\`\n${APPROVE}`],
  ['below a stray backtick', `It is \` fine.\n\n${APPROVE}`],
])('a command is recognised %s', (_, body) => {
  expect(parseCommand(body)).toEqual({ verb: 'approve', text: ID });
});

test.each([
  ['a sentence', `Somebody should ${APPROVE}`],
  ['a longer word', '/runners approve'],
  ['a path', '/runner/work is full'],
  ['a quote', `> ${APPROVE}`],
  ['the unmarked second line of a quote', `> They said:\n${APPROVE}`],
  ['a fence', `\`\`\`text\n${APPROVE}\n\`\`\``],
  ['a fence of tildes', `~~~\n\n${APPROVE}\n~~~`],
  ['a fence within a fence', `\`\`\`\`\n\`\`\`\n\n${APPROVE}\n\`\`\`\n\`\`\`\``],
  ['a fence left open', `\`\`\`\n\n${APPROVE}`],
  ['a fence right after a quote', `> a\n\`\`\`\n\n${APPROVE}\n\`\`\``],
  ['a fence in a list', `- \`\`\`\n  ${APPROVE}\n  \`\`\``],
  ['indented code', `    ${APPROVE}`],
  ['a code span over lines', `Type \`\n${APPROVE}\n\` there`],
  ['HTML code', `<pre>\n\n${APPROVE}\n</pre>`],
  ['an HTML quote', `<blockquote>\n\n${APPROVE}\n\n</blockquote>`],
  ['an HTML comment', `<!--\n${APPROVE}\n-->`],
  ['the unquoted copy of a mail', `Thanks\n\nFrom: bot\nSent: Monday\n\n${APPROVE}`],
  ['our own text', marked({ task: 'fix' }, APPROVE)],
])('nothing is recognised in %s', (_, body) => {
  expect(parseCommand(body)).toBeUndefined();
});

test('feedback keeps its lines, code and tags', () => {
  const feedback = 'Use a <div> here:\n\n```js\nlet a = 1;\n```';
  const { verb, text } = parseCommand(`/runner reject \`${ID.toUpperCase()}\`: ${feedback}\n\n-- \nAlice`);
  expect([verb, ...splitWord(text)]).toEqual(['reject', ID, feedback]);
});

test.each(['/runner', '/runner aprove 1', '/runner help'])('%s asks for help', (body) => {
  expect(parseCommand(body).verb).toBe('help');
});

const LINES = fc.array(fc.oneof(fc.string(), fc.constantFrom(APPROVE, '```', '~~~', '>', '', '`', '<pre>', '</pre>')));

test('no text is a command once it is quoted or fenced', () => {
  const property = fc.property(LINES, (lines) => {
    expect(parseCommand(lines.map((line) => `> ${line}`).join('\n'))).toBeUndefined();
    expect(parseCommand(['`'.repeat(20), ...lines, '`'.repeat(20)].join('\n'))).toBeUndefined();
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

test('a marker carries any task name, and nothing else', () => {
  const property = fc.property(
    fc.oneof(fc.string({ minLength: 1, unit: 'grapheme' }), fc.constant('a-->b')),
    (task) => {
      const body = marked({ task, plan: ID }, 'Text');
      expect(markerOf(body)).toEqual({ task, plan: ID });
      expect(body.match(/--/g)).toHaveLength(2);
    },
  );
  fc.assert(property, { seed: 6 });
});
