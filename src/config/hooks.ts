import * as z from 'zod';
import { choice, flag, headers, list, once, seconds, text, toolPattern, urlTemplate, variable } from './fields.ts';
import { HOOK_POINTS, type Hook, type HookPoint, type Hooks } from './task.ts';

const hook = once((): z.ZodType<Hook> => {
  const shared = {
    matcher: toolPattern()
      .nullish()
      .transform((pattern) => pattern ?? undefined)
      .describe(
        'An fnmatch pattern for the tool id, or in on_event for the event type. Without it, everything matches.',
      ),
    timeout: seconds().default(30).describe('Seconds to wait for it.'),
    blocking: flag().default(false).describe('Lets a pre_tool_use hook veto the call.'),
  };
  return z
    .union([
      z.strictObject({
        type: choice(['command']).default('command'),
        command: text().describe(
          'A shell command, run in the workspace and outside the sandbox, with the event on stdin.',
        ),
        env: list(variable()).default([]).describe('The variables that it gets, beyond a harmless base.'),
        ...shared,
      }),
      z.strictObject({
        type: choice(['http']),
        url: urlTemplate().describe('Where the event is posted. May hold ${NAME}.'),
        headers: headers().default({}).describe('Values may hold ${NAME}.'),
        secret_env: variable().optional().describe('The variable that holds the key for signing deliveries.'),
        format: choice(['json', 'slack']).default('json').describe('The shape of the body.'),
        ...shared,
      }),
    ])
    .meta({ id: 'hook' });
});

export const byPoint = <T>(value: (point: HookPoint) => T): Record<HookPoint, T> =>
  Object.fromEntries(HOOK_POINTS.map((point) => [point, value(point)])) as Record<HookPoint, T>;

export const mergeHooks = (all: Hooks[]): Hooks => byPoint((point) => all.flatMap((hooks) => hooks[point]));

export const hooks = once(() =>
  z
    .lazy(() => {
      const observer = hook().refine(({ blocking }) => !blocking, {
        path: ['blocking'],
        error: 'Only a pre_tool_use hook can block. Move the hook there, or remove this key.',
      });
      return z.strictObject(byPoint((point) => list(point === 'pre_tool_use' ? hook() : observer).default([])));
    })
    .default(() => mergeHooks([]))
    .describe('Commands to run and URLs to call as a run goes on.'),
);
