/** The text as one word that a shell will take as it stands. */
export const shellWord = (text: string): string =>
  /^[\w./:@%=+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
