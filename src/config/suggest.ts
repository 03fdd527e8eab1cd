import { distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');
const letters = (word: string): string => [...word].sort().join('');

/** The next step after a word that is not one of `known`: the likeliest of them, or else all. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = bare(word);
  const isNear = (candidate: string): boolean =>
    distance(typed, candidate) <= Math.ceil(candidate.length / 3) ||
    letters(typed) === letters(candidate) ||
    (typed.length > 2 && candidate.includes(typed));
  const [best] = known
    .filter((each) => isNear(bare(each)))
    .sort((a, b) => distance(typed, bare(a)) - distance(typed, bare(b)));
  if (best) return `Did you mean "${best}"?`;
  return known.length > 0 ? `Use one of: ${known.join(', ')}.` : '';
}
