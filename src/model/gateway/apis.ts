// The requests that the gateway passes, and how to read their replies. Any other path or field stays behind.
import type { TokenCounts } from '../adapter.ts';
import type { ModelEndpoint } from '../endpoint.ts';
import { anthropicTokens, chatTokens, geminiTokens, responsesTokens } from '../tokens.ts';

/** JSON from an agent or a provider, in which any field may be missing or of another type. */
// biome-ignore lint/suspicious/noExplicitAny: it is only ever read with `?.`
export type LooseJson = any;

export type ApiFamily = 'anthropic' | 'openai' | 'gemini';

export interface GatewayApi {
  family: ApiFamily;
  /** It captures the `path` from the provider's base URL, or else Gemini's `model` and `method`. */
  route: RegExp;
  /** The fields of a request that are passed on. */
  fields: string[];
  /** Fields that would have the provider use a tool, another model or stored data, or answer later. */
  refused: string[];
  /** Whether the agent itself would run this tool. */
  isClientTool(tool: LooseJson): boolean;
  /** The field that limits a reply's tokens, as a path. The first one that the request has, or else the last. */
  caps: string[][];
  /** From the events of a reply, or its one document. Nothing if the count did not arrive whole. */
  tokens(events: LooseJson[]): TokenCounts | undefined;
  /** What the model said in one event. */
  text(event: LooseJson): unknown[];
}

const words = (text: string): string[] => text.split(/\s+/);
const list = (value: LooseJson): LooseJson[] => [value ?? []].flat();
const lastOf = (events: LooseJson[], pick: (event: LooseJson) => LooseJson): LooseJson =>
  events.map(pick).findLast(Boolean);

/** Early events count the input, and later ones may have `null` for it. */
export const anthropicUsage = (events: LooseJson[]): Record<string, number> =>
  Object.fromEntries(
    events.flatMap((event) => Object.entries(event.message?.usage ?? event.usage ?? {})).filter(([, n]) => n),
  ) as Record<string, number>;

const MESSAGES: GatewayApi = {
  family: 'anthropic',
  route: /^(?<path>\/v1\/messages(\/count_tokens)?)$/,
  fields: words(`model messages system tools tool_choice max_tokens stream stop_sequences temperature top_k top_p
    thinking output_config output_format context_management compaction cache_control metadata`),
  refused: words('mcp_servers container fallbacks thread'),
  isClientTool: ({ type }) => !type || /^(custom|(bash|text_editor|memory|computer)_\d+)$/.test(type),
  caps: [['max_tokens']],
  tokens: (events) => (events.some(({ usage }) => usage) ? anthropicTokens(anthropicUsage(events)) : undefined),
  text: ({ delta, content }) => [delta?.text, ...list(content).map((block) => block?.text)],
};

const OPENAI_FIELDS = words(`model tools tool_choice parallel_tool_calls stream stream_options temperature top_p store
  reasoning metadata user safety_identifier prompt_cache_key prompt_cache_options prompt_cache_retention`);

const RESPONSES: GatewayApi = {
  family: 'openai',
  route: /^\/v1(?<path>\/responses)$/,
  fields: [
    ...OPENAI_FIELDS,
    ...words('input instructions max_output_tokens text include truncation context_management client_metadata'),
  ],
  refused: words('background conversation previous_response_id prompt plugins search_parameters'),
  isClientTool: ({ type, execution, environment }) =>
    ['function', 'custom', 'namespace', 'local_shell', 'apply_patch'].includes(type) ||
    (type === 'tool_search' && execution === 'client') ||
    (type === 'shell' && environment?.type === 'local'),
  caps: [['max_output_tokens']],
  tokens: (events) => responsesTokens(lastOf(events, (event) => event.response?.usage ?? event.usage)),
  text: ({ type, item, output }) =>
    list(type === 'response.output_item.done' ? item : output)
      .flatMap((one) => (one?.type === 'message' ? list(one.content) : []))
      .map((part) => part?.text),
};

const CHAT: GatewayApi = {
  family: 'openai',
  route: /^\/v1(?<path>\/chat\/completions)$/,
  fields: [
    ...OPENAI_FIELDS,
    ...words(`messages max_tokens max_completion_tokens functions function_call response_format reasoning_effort
      verbosity stop seed frequency_penalty presence_penalty`),
  ],
  refused: words('web_search_options search_parameters plugins models'),
  isClientTool: ({ type }) => type === 'function' || type === 'custom',
  caps: [['max_completion_tokens'], ['max_tokens']],
  tokens: (events) => chatTokens(lastOf(events, (event) => event.usage ?? event.x_groq?.usage)),
  text: ({ choices }) => list(choices).map((choice) => (choice?.delta ?? choice?.message)?.content),
};

const GEMINI: GatewayApi = {
  family: 'gemini',
  route: /^\/v1(beta)?\/models\/(?<model>[\w.-]+):(?<method>generateContent|streamGenerateContent|countTokens)$/,
  fields: words('contents systemInstruction tools toolConfig generationConfig safetySettings'),
  refused: words('cachedContent'),
  isClientTool: (tool) => Object.keys(tool).every((key) => key === 'functionDeclarations'),
  caps: [['generationConfig', 'maxOutputTokens']],
  tokens: (events) =>
    events.some(({ candidates }) => candidates?.[0]?.finishReason)
      ? geminiTokens(lastOf(events, (event) => event.usageMetadata))
      : undefined,
  text: ({ candidates }) => list(candidates?.[0]?.content?.parts).map((part) => !part?.thought && part?.text),
};

/** The APIs that this provider may be asked in. */
export function apisOf({ spec, preset }: ModelEndpoint): GatewayApi[] {
  if (preset.wire === 'anthropic') return [MESSAGES];
  return spec.provider === 'gemini' ? [CHAT, GEMINI] : [RESPONSES, CHAT];
}
