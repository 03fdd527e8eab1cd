/** Other text in double braces is left alone, as is `${{ inputs.x }}`, which a prompt about workflows may well quote. */
const PLACEHOLDER = /(?<!\$)\{\{\s*inputs\.([\w-]+)\s*\}\}/g;

/** The names of the inputs that a prompt uses. */
export const placeholdersOf = (prompt: string): string[] =>
  [...prompt.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** One pass, so a value that looks like a placeholder stays text. */
export const renderPrompt = (prompt: string, inputs: Record<string, string>): string =>
  prompt.replace(PLACEHOLDER, (placeholder, name: string) =>
    Object.hasOwn(inputs, name) ? String(inputs[name]) : placeholder,
  );
