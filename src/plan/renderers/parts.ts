/* Frozen, like the renderers that use them. */
import { grouped } from '../../core/wording.ts';
import { code, fence } from '../markdown.ts';
import type { Limits, Plan, Scope } from '../plan.ts';

export type OptionalText = string | false | undefined;

const MAX_QUOTED = 2000;

export const blocks = (...parts: OptionalText[]): string => parts.filter(Boolean).join('\n\n');
export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
export const section = (title: string, body: OptionalText): OptionalText => body && `### ${title}\n\n${body}`;
export const folded = (title: string, body: string): string =>
  `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;

/** Inputs can be whole logs, so only their start is shown, and the plan says so. */
export function given(label: string, value: string): OptionalText {
  if (value === '') return undefined;
  const rest = value.length - MAX_QUOTED;
  const shown = /\n|.{100}/.test(value) ? `\n\n${fence(value.slice(0, MAX_QUOTED))}` : ` ${code(value)}`;
  return `${label}:${shown}${rest > 0 ? `\n\n${rest} more characters are in plan.json.` : ''}`;
}

/** Each command has a line to itself, so that one can never be read as two. */
export function scope({ paths, commands, hosts, tools }: Scope, none?: string): string[] {
  const line = (verb: string, items: string[], inline: number, empty?: string): string[] => {
    if (items.length === 0) return empty ? [`**${verb}:** ${empty}`] : [];
    const shown = items.map(code);
    return [
      `**${verb}:**${items.length <= inline ? ` ${shown.join(', ')}` : shown.map((item) => `\n  - ${item}`).join('')}`,
    ];
  };
  return [
    ...line('Write', paths, 4, none),
    ...line('Run', commands, 1, none),
    ...line('Reach', hosts, 4),
    ...line('Call', tools, 4),
  ];
}

export function describeBudget({ iterations, tokens, minutes, cost_usd }: Limits): string {
  const cost = cost_usd === undefined ? 'no cost limit' : `at most ${cost_usd} USD`;
  return `${iterations} model requests, ${grouped(tokens)} tokens, ${minutes} minutes, ${cost}`;
}

export const PUBLISH: Record<Plan['publish'], string> = {
  pull_request: 'a pull request',
  push: "a commit, pushed to the task's branch or to this pull request",
  none: 'a patch; nothing is pushed',
};

export function decision({ approve_with, id, question, amendment }: Plan): string {
  const approve = `${approve_with} ${id}`;
  const byComment = approve.startsWith('/');
  const how = byComment ? 'comment' : 'run';
  const reject = (text: string): string =>
    `${approve.replace('approve', 'reject')} ${byComment ? text : `--feedback "${text}"`}`;
  if (question && !amendment) return blocks(`To answer, ${how}:`, fence(reject('your answer')));
  const back = question
    ? `To answer, and get a new plan: ${code(reject('your answer'))}`
    : `To send it back: ${code(reject('what to change'))}`;
  return blocks(`To approve, ${how}:`, fence(approve), back);
}
