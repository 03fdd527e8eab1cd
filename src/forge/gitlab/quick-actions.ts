/**
 * GitLab carries out a line such as `/merge` as the text's author, and takes it out of the text. It looks only at a
 * line's first character, so one space disarms it, in a code block or out of one. No line of a diff starts with a
 * slash, so a diff stays as it is. GitLab also drops carriage returns and the space at the end: doing that here first
 * means that it stores exactly what was sent.
 */
export const withoutQuickActions = (text: string): string =>
  text
    .replaceAll('\r', '')
    .replace(/^(?=\/(?!runner\b))/gm, ' ')
    .trimEnd();
