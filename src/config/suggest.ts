import { distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The next step after a word that is not one of `known`: the likeliest of them, or else all. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = bare(word);
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(typed, bare(candidate)) }))
    .filter(
      ({ candidate, edits }) =>
        edits <= Math.ceil(candidate.length / 3) || (typed.length > 2 && bare(candidate).includes(typed)),
    )
    .sort((a, b) => a.edits - b.edits);
  if (best) return `Did you mean "${best.candidate}"?`;
  return known.length > 0 ? `Use one of: ${known.join(', ')}.` : '';
}
