import { expect, test } from 'vitest';
import { dateTime } from '../../src/config/date.ts';

test.each([
  '2027-12-31',
  '2027/12/31',
  '31.12.2027',
  '31/12/2027',
  '12/31/2027',
  '31 Dec 2027',
  '31-DEC-2027',
  'December 31st, 2027',
  '2027-12-31 01:00:00+01:00',
])('%s is the start of 2027-12-31 in UTC', (text) => {
  expect(dateTime().parse(text)).toBe('2027-12-31T00:00:00.000Z');
});

test.each([
  ['1 Feb 2027', '2027-02-01'],
  ['Feb 1, 2027', '2027-02-01'],
  ['2027/2/1', '2027-02-01'],
  ['03/03/2027', '2027-03-03'],
])('%s is not ambiguous', (text, day) => {
  expect(dateTime().parse(text)).toBe(`${day}T00:00:00.000Z`);
});

test.each([
  ['01/02/2027', 'This could be 2027-01-02 or 2027-02-01'],
  ['31/12/27', 'Expected a date'],
  ['2027-02-30', 'Expected a date'],
  ['2027-12-31T18:00:00', 'Expected a date'],
  ['next week', 'Expected a date'],
])('%s is refused', (text, message) => {
  expect(dateTime().safeParse(text).error.issues[0].message).toContain(message);
});
