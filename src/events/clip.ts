/** At most `max` characters, with a mark where it was cut. Redact first: half a secret is no longer found. */
export const clip = (text: string, max: number): string =>
  text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
