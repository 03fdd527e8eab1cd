/** At most `limit` characters, never half of one. Redact first: a part of a secret is not recognised. */
export const clip = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')} [cut]` : text;
