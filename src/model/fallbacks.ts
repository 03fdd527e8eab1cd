// Gateways refuse parts of a request that the vendor accepts. Each fallback leaves out or changes one such part.
import type { ModelError } from './error.ts';
import type { ToolSpec } from './model.ts';

type RequestBody = Record<string, unknown>;

export interface Fallback {
  /** What the run goes on with, for the warning. */
  effect: string;
  apply(body: RequestBody): RequestBody;
}

/** Fields that only save money or keep reasoning, each with the paths that it can have and the words that name it. */
const OPTIONAL: [paths: string[], named: RegExp][] = [
  [['stream_options'], /stream_options|include_usage/],
  [['include'], /["'`]include\b|encrypted.content/i],
  [['cache_control', 'system.cache_control', 'messages.content.cache_control'], /cache_control|prompt caching/i],
  [['tools.strict'], /\bstrict\b/],
  [['messages.reasoning_content'], /reasoning_content/],
  [['messages.reasoning_details'], /reasoning_details/],
  [['messages.tool_calls.extra_content'], /extra_content/],
];

/** Fields that someone chose. They are left out only where the server does not know them, not for a wrong value. */
const CHOSEN = [
  'reasoning_effort',
  'reasoning',
  'output_config',
  'thinking',
  'max_completion_tokens',
  'max_output_tokens',
  'store',
];
const UNKNOWN =
  /(unknown|unsupported|unrecogni[sz]ed|unexpected)(?! value)|not (support|permitted|allowed)|extra_forbidden/i;

/** `value` without the field at `path`. A list on the way stands for each of its items. */
function omit(value: unknown, [key = '', ...rest]: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => omit(item, [key, ...rest]));
  if (typeof value !== 'object' || value === null || !(key in value)) return value;
  const { [key]: inner, ...others } = value as RequestBody;
  return rest.length > 0 ? { ...value, [key]: omit(inner, rest) } : others;
}

const leaveOut = (paths: string[]): Fallback => ({
  effect: `without ${paths[0]?.split('.').at(-1)}`,
  apply: (body) => paths.reduce<unknown>((rest, path) => omit(rest, path.split('.')), body) as RequestBody,
});

const RENAME_CAP: Fallback = {
  effect: 'with max_completion_tokens in place of max_tokens',
  apply: ({ max_tokens, ...body }) => (max_tokens ? { ...body, max_completion_tokens: max_tokens } : body),
};

/** Gemini demands a signature on each earlier call, and takes this one for a call whose own is lost. */
const PLACEHOLDER_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };

const SIGN_CALLS: Fallback = {
  effect: 'with a placeholder for each missing thought signature',
  apply: (body) => ({
    ...body,
    messages: (body.messages as { tool_calls?: object[] }[] | undefined)?.map((message) => ({
      ...message,
      tool_calls: message.tool_calls?.map((call, index) =>
        index ? call : { extra_content: PLACEHOLDER_SIGNATURE, ...call },
      ),
    })),
  }),
};

const toolsOf = (body: RequestBody): string[] =>
  ((body.tools ?? []) as (ToolSpec & { function?: ToolSpec })[]).map((tool) => (tool.function ?? tool).name);

/** An MCP tool that the error names, or points at as `tools.3` or `tools[3]`. Our own tools are never left out. */
function withoutTool(text: string, names: string[]): Fallback | undefined {
  const words = text.match(/[\w-]+/g);
  const position = /\b(?:tools|function_declarations)\W{1,3}(\d+)(?!\W{1,3}function_declarations)/.exec(text)?.[1];
  const name = names.find((one) => one.startsWith('mcp__') && words?.includes(one)) ?? names[Number(position)];
  if (!name?.startsWith('mcp__')) return undefined;
  return {
    effect: `without the tool ${name}`,
    apply: (body) => ({
      ...body,
      tools: (body.tools as unknown[] | undefined)?.filter((_, index) => toolsOf(body)[index] !== name),
    }),
  };
}

/** A change to the refused request that the error calls for. It always changes something, so the retries end. */
export function findFallback({ body: text = '' }: ModelError, sent: RequestBody): Fallback | undefined {
  const candidates = [
    ...OPTIONAL.map(([paths, named]) => named.test(text) && leaveOut(paths)),
    text.includes('max_completion_tokens') && RENAME_CAP,
    /missing.{0,5}thought.signature/i.test(text) && SIGN_CALLS,
    withoutTool(text, toolsOf(sent)),
    ...CHOSEN.map((field) => UNKNOWN.test(text) && new RegExp(`\\b${field}\\b`).test(text) && leaveOut([field])),
  ];
  const before = JSON.stringify(sent);
  return candidates.find((fallback): fallback is Fallback =>
    Boolean(fallback && JSON.stringify(fallback.apply(sent)) !== before),
  );
}
