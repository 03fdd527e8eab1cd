// Package managers keep their registry's address in the same file as its token. Commands get the address alone.
import { withoutCredentials } from '../os/repository.ts';

const publicNpmrc = (text: string): string =>
  (text.match(/^[ \t]*(@[\w.-]+:)?registry[ \t]*=[ \t]*https?:\S+/gm) ?? []).map((line) => `${line}\n`).join('');

const publicMavenSettings = (text: string): string => {
  const mirrors = /<mirrors>.*<\/mirrors>/s.exec(text.replace(/<!--.*?-->/gs, ''))?.[0] ?? '';
  // A mirror's `configuration` can hold headers.
  return `<settings>${mirrors.replace(/<configuration>.*?<\/configuration>/gs, '')}</settings>\n`;
};

/** By path from HOME. */
export const PUBLIC_SETTINGS: Record<string, (text: string) => string> = {
  '.npmrc': (text) => withoutCredentials(publicNpmrc(text)),
  '.m2/settings.xml': (text) => withoutCredentials(publicMavenSettings(text)),
};
