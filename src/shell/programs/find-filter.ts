import type { Arg } from '../arg.ts';

/** One test, action or operator of a `find` expression. */
export interface Primary {
  name: string;
  values: Arg[];
}

const OPERATORS = new Map(
  Object.entries({ '-o': '|', '-or': '|', '!': '!', '-not': '!', '(': '(', ')': ')', ',': ',' }),
);

/** An expression in one letter a primary: `n` for -name, `f` for -type f, `p` for -prune, `a` for an action. */
function shapeOf(primaries: Primary[]): string {
  return primaries
    .map(({ name, values: [value] }) => {
      if (name === '-name' && !value?.unknown) return 'n';
      if (name === '-type' && value?.text === 'f') return 'f';
      if (name === '-prune') return 'p';
      return /^-(print|exec|ok|delete|ls|fp|fls)/.test(name) ? 'a' : (OPERATORS.get(name) ?? '.');
    })
    .join('');
}

/** `TESTS -prune -o`, before an explicit action, only keeps paths out. */
const PRUNING = /^((?:[.n]|\([.n|]+\))+p\|)+(?=.*a)/;
/** Alternatives that each have a name, or else one name or group of names among tests that must all pass. */
const EACH_NAMED = /^()([.f]*n[.f]*(?:\|[.f]*n[.f]*)*)a?$/;
const ONE_NAMED = /^((?:!?[.f]|!n)*)(n|\(n(?:\|n)*\))[.!nfa]*$/;

/** Patterns of which every path that the expression acts on matches one, where that is plain to see. */
export function namesKept(primaries: Primary[]): string[] | undefined {
  const shape = shapeOf(primaries);
  const skipped = PRUNING.exec(shape)?.[0].length ?? 0;
  const [, before, group] = EACH_NAMED.exec(shape.slice(skipped)) ?? ONE_NAMED.exec(shape.slice(skipped)) ?? [];
  if (before === undefined || group === undefined) return undefined;
  const start = skipped + before.length;
  return primaries
    .slice(start, start + group.length)
    .flatMap(({ name, values }) => (name === '-name' ? values.map(({ text }) => text) : []));
}

/** Whether `-type f` keeps symlinks out. */
export const onlyPlainFiles = (primaries: Primary[]): boolean =>
  /^(!?[.n]|\([.n|]+\))*f(!?[.nfa]|\([.n|]+\))*$/.test(shapeOf(primaries).replace(PRUNING, ''));
