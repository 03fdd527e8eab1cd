import { code, prose } from '../plan/markdown.ts';
import { oneLine } from './format.ts';

export type ReportBlock = string | false | undefined;

export const join = (blocks: ReportBlock[]): string => blocks.filter(Boolean).join('\n\n');

/** Nothing, if it would be empty. */
export function section(title: string, blocks: ReportBlock[]): string {
  const body = join(blocks);
  return body && `### ${title}\n\n${body}`;
}

export const details = (summary: string, body: string, open = false): string =>
  `<details${open ? ' open' : ''}><summary>${summary}</summary>\n\n${body}\n\n</details>`;

export const shortCode = (text: string): string => code(oneLine(text, 160));

/** A link that shows its own address. Anything but a plain web address stays text. */
export const link = (url: string): string => (/^https?:\/\/[\w.:/#%~-]+$/.test(url) ? `<${url}>` : prose(url));

const MAX_ITEMS = 20;

/** As many items as `budget` characters hold, and a count of the rest. Budgets are what bound a report's size. */
export function fit<Item>(items: Item[], budget: number, render: (shown: Item[]) => string): string {
  const shown = items.slice(0, MAX_ITEMS);
  while (shown.length > 0 && render(shown).length > budget) shown.pop();
  const rest = items.length - shown.length;
  return join([shown.length > 0 && render(shown), rest > 0 && `…and ${rest} more, in the audit trail.`]);
}

export const bullets = (items: string[], budget: number): string =>
  fit(items, budget, (shown) => shown.map((item) => `- ${item}`).join('\n'));
