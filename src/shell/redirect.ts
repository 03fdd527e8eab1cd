import type { Redirection } from 'unbash';
import { ANYTHING, type Arg } from './arg.ts';
import { addPart, type ShellState, unclear, type WalkContext } from './context.ts';
import { expandValue, expandWord } from './expand.ts';
import { isSink, touch } from './part.ts';

export interface Redirected {
  input: WalkContext['input'];
  /** Its output is no longer only what the program prints. */
  mixed: boolean;
  /** It opens a file, and if that fails the command does not run. */
  mayFail: boolean;
}

/** Records each redirection that opens a file as a part of its own. */
export function applyRedirects(redirects: readonly Redirection[], state: ShellState, context: WalkContext): Redirected {
  const result: Redirected = { input: context.input, mixed: false, mayFail: false };
  for (const redirect of redirects) {
    const source = context.source.slice(redirect.pos, redirect.end);
    const { descriptor, operator } = redirect;
    const fd = descriptor?.type === 'FileDescriptor' ? descriptor.value : operator.startsWith('<') ? 0 : 1;
    // With an input on another descriptor, `> /dev/stdout` could open that very file for writing.
    const crossed = operator.startsWith('<') ? fd !== 0 || operator === '<&' : fd === 0;
    if (crossed || descriptor?.type === 'FileDescriptorVariable')
      unclear(context, state, source, 'rewires descriptors');

    if (redirect.type === 'HereDoc') {
      const { body, delimiter } = redirect;
      const expands = !delimiter?.quoted && /[$`\\]/.test(body.text);
      // Bash joins continued lines before it looks for the delimiter.
      if (expands && body.text.includes('\\\n')) unclear(context, state, source, 'continues a line');
      result.input = { value: expands ? expandValue(body, state, context) : { text: body.text }, source: body.text };
    } else if (redirect.type === 'HereString') {
      const value = redirect.target ? expandValue(redirect.target, state, context) : ANYTHING;
      result.input = { value, source: value.unknown ? context.source : value.text };
    } else {
      for (const target of redirect.target ? expandWord(redirect.target, state, context) : []) {
        const duplicate = operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text);
        if (duplicate && !/^[12-]$/.test(target.text)) unclear(context, state, source, 'rewires descriptors');
        if (operator === '<') result.input = isSink(target) ? undefined : { value: ANYTHING, source };
        else result.mixed ||= fd !== 2 || target.text !== '/dev/null';
        if (duplicate || isSink(target)) continue;
        result.mayFail = true;
        open(operator === '<' ? '<' : '>', target, state, context);
      }
    }
  }
  return result;
}

function open(operator: '<' | '>', target: Arg, state: ShellState, context: WalkContext): void {
  const part = { kind: 'redirect' as const, words: [{ text: operator }, target] };
  if (/^\/dev\/(tcp|udp)\//.test(target.text))
    addPart(context, state, { ...part, kind: 'syntax', changes: 'uses the network' });
  else if (operator === '<') addPart(context, state, { ...part, reads: touch([target], 'file') });
  else addPart(context, state, { ...part, changes: 'writes a file', writes: touch([target], 'file') });
}
