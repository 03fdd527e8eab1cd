import { parseOrNothing } from '../../config/json.ts';
import { clip } from '../../core/wording.ts';
import type { GatewayApi, LooseJson } from './apis.ts';

/** An agent's request, as it may be sent on. */
export interface ScreenedRequest {
  api: GatewayApi;
  /** From the provider's base URL. */
  path: string;
  /** As the provider will get it. */
  model: string;
  body: Record<string, LooseJson>;
  /** It only asks for a count of tokens, which costs nothing. */
  free: boolean;
  /** The unknown fields that were left out. */
  dropped: string[];
}

export interface GatewayRefusal {
  status: number;
  refusal: string;
}

export interface ScreenRules {
  apis: GatewayApi[];
  /** The model to send in place of the one that was asked for, or nothing to refuse it. */
  modelFor(name: string): string | undefined;
  max_output_tokens?: number;
}

const MAX_DEPTH = 32;

/** The provider takes these as data, whatever keys they have: schemas, and the arguments and results of calls. */
const DATA = /^(input_schema|input_examples|parameters|\w*[sS]chema|args|arguments|response|(client_)?metadata)$/;

/** Some servers also take a URL in place of a file's content. */
const isAddress = (key: string, text: string): boolean =>
  /^(\w+_)?ur[li]$|^fileUri$/.test(key) ? !text.startsWith('data:') : key === 'file_data' && text.includes('://');

const named = (value: unknown): string => clip(JSON.stringify(value ?? null), 80);
const isObject = (value: unknown): value is Record<string, LooseJson> => typeof value === 'object' && value !== null;

/** Why the provider itself would reach the network for this value, if it would. Tools can be added in any message. */
function providerSide(api: GatewayApi, value: LooseJson, depth = 0): string | undefined {
  if (!isObject(value)) return undefined;
  if (depth > MAX_DEPTH) return 'the request is nested too deeply';
  const tools = [value.tools ?? [], value.type === 'tool_definition' ? value.definition : []].flat();
  for (const tool of tools) {
    if (isObject(tool) && !isObject(tool.type) && api.isClientTool(tool)) continue;
    return `the tool ${named(tool?.type ?? Object.keys(Object(tool)).join())} runs at the provider, outside the sandbox`;
  }
  for (const [key, inner] of Object.entries(value)) {
    if (DATA.test(key) || (key === 'input' && value.type === 'tool_use')) continue;
    if (typeof inner === 'string' && isAddress(key, inner)) {
      return `the provider would fetch ${named(inner)}, from outside the sandbox`;
    }
    const found = providerSide(api, inner, depth + 1);
    if (found) return found;
  }
  return undefined;
}

function capped(body: LooseJson, [key = '', ...rest]: string[], most: number): LooseJson {
  const given = body?.[key];
  if (rest.length > 0) return { ...body, [key]: capped(given, rest, most) };
  return { ...body, [key]: typeof given === 'number' && given > 0 ? Math.min(given, most) : most };
}

/** Anthropic refuses a thinking budget that is not below `max_tokens`, which the cap may have lowered. */
function withThinkingCapped(body: LooseJson): LooseJson {
  const isOver = body.thinking?.budget_tokens >= body.max_tokens;
  return isOver ? capped(body, ['thinking', 'budget_tokens'], body.max_tokens - 1) : body;
}

/** Decides on one request. What is sent on is built from what was judged, never from the bytes that came. */
export function screenRequest(rules: ScreenRules, target: string, text: string): ScreenedRequest | GatewayRefusal {
  const [pathname = ''] = target.split(/[?#]/);
  const api = rules.apis.find(({ route }) => route.test(pathname));
  if (!api) return { status: 404, refusal: `${named(pathname)} is not a path of this model's API` };
  const given: LooseJson = parseOrNothing(text);
  if (!isObject(given) || Array.isArray(given)) return { status: 400, refusal: 'the body is not a JSON object' };

  const { path = '', method, model: asked = given.model } = api.route.exec(pathname)?.groups ?? {};
  const model = typeof asked === 'string' ? rules.modelFor(asked) : undefined;
  if (!model) return { status: 400, refusal: `${named(asked)} is not the task's model` };
  const field = api.refused.find((name) => given[name]);
  if (field) return { status: 400, refusal: `the field "${field}" has the provider work outside the sandbox` };

  let body = Object.fromEntries(Object.entries(given).filter(([name]) => api.fields.includes(name)));
  const refusal = providerSide(api, body);
  if (refusal) return { status: 400, refusal };

  const dropped = Object.keys(given).filter((name) => !api.fields.includes(name) && given[name]);
  const free = /count_?tokens$/i.test(pathname);
  const cap = api.caps.find(([key = '']) => key in body) ?? api.caps.at(-1);
  if (cap && rules.max_output_tokens && !free) body = withThinkingCapped(capped(body, cap, rules.max_output_tokens));
  if (method) {
    const query = method.startsWith('stream') ? '?alt=sse' : '';
    return { api, path: `/models/${model}:${method}${query}`, model, body, free, dropped };
  }
  // Chat Completions counts a stream only when it is asked to.
  if (path === '/chat/completions' && body.stream) body.stream_options = { include_usage: true };
  return { api, path, model, body: { ...body, model }, free, dropped };
}
