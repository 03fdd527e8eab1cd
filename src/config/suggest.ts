import { distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');
const letters = (word: string): string => [...word].sort().join('');

/** Which of `known` the word is most likely a typo of. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = bare(word);
  const isNear = (candidate: string): boolean =>
    distance(typed, candidate) <= Math.ceil(candidate.length / 3) ||
    letters(typed) === letters(candidate) ||
    (typed.length > 2 && candidate.includes(typed));
  return known
    .filter((each) => isNear(bare(each)))
    .sort((a, b) => distance(typed, bare(a)) - distance(typed, bare(b)))[0];
}

/** The next step after a word that is not one of `known`: the likeliest of them, or else all. */
export function suggest(word: string, known: readonly string[]): string {
  const best = nearest(word, known);
  if (best) return `Did you mean "${best}"?`;
  return known.length > 0 ? `Use one of: ${known.join(', ')}.` : '';
}
