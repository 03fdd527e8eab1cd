import * as z from 'zod';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const NOT_A_DATE = 'Expected a date, such as 2027-06-30, or a time with its zone, such as 2027-06-30T18:00:00Z.';

const iso = (year: number, month: number, day: number): string =>
  [year, month, day].map((part) => String(part).padStart(2, '0')).join('-');

/** Each day that the text could mean. The year has four digits, and comes first or last. */
function daysIn(text: string): string[] {
  const words = text.toLowerCase().split(/[\s,./-]+/);
  const named = words.map((word) => MONTHS.findIndex((month) => word.length >= 3 && month.startsWith(word)) + 1);
  const [a = 0, b = 0, c = 0] = words.map((word, at) => named[at] || Number(word.replace(/(?<=\d)(st|nd|rd|th)$/, '')));
  const readings = a > 999 ? [!named[2] && iso(a, b, c)] : [!named[1] && iso(c, a, b), !named[0] && iso(c, b, a)];
  const days = readings.flatMap((day) => z.iso.date().safeParse(day).data ?? []);
  return words.length === 3 ? [...new Set(days)] : [];
}

/** As ISO 8601 in UTC. A time of day needs its zone, or it would mean another moment on each machine. */
export const dateTime = (): z.ZodType<string> =>
  z.string({ error: NOT_A_DATE }).transform((value, context) => {
    const text = value.trim();
    const time = z.iso.datetime({ offset: true }).safeParse(text.replace(' ', 'T')).data;
    const [first, second] = time ? [time] : daysIn(text);
    if (first && !second) return new Date(first).toISOString();
    context.addIssue(second ? `This could be ${first} or ${second}. Write the one that you mean.` : NOT_A_DATE);
    return z.NEVER;
  });
