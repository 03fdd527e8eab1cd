/** A set is short, or a run of `[` would be searched to its end again and again. */
const TOKEN = /\[[!^]?\]?[^\]]{0,200}\]|[\s\S]/gu;

/** `*` matches any text, `?` one character, and `[a-z]` or `[!a-z]` one of a set. It never backtracks far. */
export function fnmatch(pattern: string, text: string): boolean {
  if (!/^[*?[]/.test(pattern) && pattern[0] !== text[0]) return false;
  const tokens = pattern.match(TOKEN) ?? [];
  const chars = [...text];
  let token = 0;
  let star = -1;
  let resume = 0;
  for (let at = 0; at < chars.length; ) {
    if (tokens[token] === '*') {
      star = token++;
      resume = at;
    } else if (matchesOne(tokens[token], chars[at] as string)) {
      token++;
      at++;
    } else if (star >= 0) {
      token = star + 1;
      at = ++resume;
    } else return false;
  }
  return tokens.slice(token).every((rest) => rest === '*');
}

function matchesOne(token: string | undefined, char: string): boolean {
  if (token === '?' || token === char) return true;
  const set = token?.[0] === '[' && /^\[([!^]?)(.+)\]$/su.exec(token);
  if (!set) return false;
  const ranges = [...(set[2] as string).matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, from = '', to = from]) => from <= char && char <= to) !== Boolean(set[1]);
}
