// Servers number and label the fragments of a tool call in many ways, so a fragment is placed by all that it carries.
import { parseOrNothing } from '../config/json.ts';
import type { ToolCall } from './model.ts';

export interface PartialCall extends ToolCall {
  index: number | undefined;
  /** Fields that the server added, such as a thought signature. */
  extras: Record<string, unknown>;
}

export interface CallFragment {
  index?: number | string | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

export const hasWholeArguments = ({ arguments: json }: ToolCall): boolean =>
  json.trimEnd().endsWith('}') && parseOrNothing(json) !== undefined;

/** Adds the fragment to its call, which it may start, and returns that call. */
export function addFragment(calls: PartialCall[], fragment: CallFragment): PartialCall {
  const json = fragment.function?.arguments ?? '';
  const part: PartialCall = {
    index: fragment.index === undefined || fragment.index === null ? undefined : Number(fragment.index),
    id: fragment.id ?? '',
    name: fragment.function?.name ?? '',
    arguments: typeof json === 'string' ? json : JSON.stringify(json),
    extras: {},
  };
  const call = continuedBy(part, calls);
  if (!call) {
    calls.push(part);
    return part;
  }
  call.id ||= part.id;
  call.name ||= part.name;
  // Some servers send the whole call again at its end.
  if (part.arguments !== call.arguments || !hasWholeArguments(call)) call.arguments += part.arguments;
  return call;
}

function continuedBy(part: PartialCall, calls: PartialCall[]): PartialCall | undefined {
  const atIndex = calls.findLast(({ index }) => part.index === undefined || index === part.index);
  const withId = part.id && atIndex?.id === part.id ? atIndex : calls.findLast(({ id }) => id && id === part.id);
  if (part.name) {
    const call = part.id ? (withId ?? (atIndex?.name ? undefined : atIndex)) : atIndex;
    if (!call?.name) return call;
    const repeated = withId === atIndex && ['', call.arguments].includes(part.arguments);
    return call.name === part.name && (repeated || !hasWholeArguments(call)) ? call : undefined;
  }
  const known = withId ?? atIndex;
  if (!part.arguments.trim()) return known ?? (part.id ? undefined : calls.at(-1));
  return [withId, atIndex, calls.at(-1)].find((call) => call && !hasWholeArguments(call)) ?? known;
}

/** Each call needs an id of its own, which some servers do not give. */
export const finishCalls = (calls: PartialCall[]): ToolCall[] =>
  calls.map(({ id, name, arguments: json }, position) => {
    const usable = id && calls.findIndex((other) => other.id === id) === position;
    return { id: usable ? id : `call_${Math.random().toString(36).slice(2)}`, name, arguments: json || '{}' };
  });
