import { TooComplex } from './context.ts';

const MOST = 1000;
const SEQUENCE = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z]))$/;

/**
 * Bash's brace expansion, on a word whose quoted characters are escaped with backslashes.
 * Returns nothing for the rare forms that it does not know, such as a sequence with a step.
 */
export function expandBraces(word: string): string[] | undefined {
  const bare = word.replace(/\\./gs, '_');
  const braced = bare.slice(bare.indexOf('{') + 1 || bare.length, bare.lastIndexOf('}') + 1);
  if (!braced.includes(',') && !braced.split('{').some((group) => /^[^}]*\.\./.test(group))) return [word];
  const done: string[] = [];
  const waiting = [word];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    const group = firstGroup(next);
    if (!group) {
      done.push(next);
      continue;
    }
    if (!group.choices) return undefined;
    const [before, after] = [next.slice(0, group.start), next.slice(group.end)];
    waiting.push(...group.choices.map((choice) => before + choice + after).reverse());
    if (done.length + waiting.length > MOST) throw new TooComplex(`has braces that give over ${MOST} words`);
  }
  return done;
}

function firstGroup(word: string): { start: number; end: number; choices?: string[] } | undefined {
  const marks = [...word.matchAll(/\\.|[{},]/gs)].filter(([mark]) => mark.length === 1);
  const start = marks.find(([mark]) => mark === '{')?.index;
  if (start === undefined) return undefined;
  const cuts = [start];
  let depth = 0;
  for (const { 0: mark, index } of marks.filter(({ index }) => index >= start)) {
    if (mark === '{') depth++;
    if (depth === 1 && mark !== '{') cuts.push(index);
    if (mark !== '}' || --depth > 0) continue;
    const items = cuts.slice(1).map((cut, item) => word.slice((cuts[item] as number) + 1, cut));
    return { start, end: index + 1, choices: items.length > 1 ? items : sequence(items.join()) };
  }
  return { start, end: word.length };
}

function sequence(body: string): string[] | undefined {
  const [from, to] = SEQUENCE.exec(body)?.slice(1).filter(Boolean) ?? [];
  if (from === undefined || to === undefined || /(^|[.-])0\d/.test(body)) return undefined;
  const letters = /[a-z]/i.test(from);
  const [first, last] = letters ? [from.charCodeAt(0), to.charCodeAt(0)] : [Number(from), Number(to)];
  const length = Math.min(Math.abs(last - first), MOST) + 1;
  const values = Array.from({ length }, (_, step) => first + step * Math.sign(last - first));
  return values.map((value) => (letters ? String.fromCharCode(value) : String(value)));
}
