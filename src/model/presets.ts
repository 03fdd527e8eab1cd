import type { ModelSpec } from '../config/task.ts';

export interface ProviderPreset {
  wire: 'anthropic' | 'responses' | 'chat';
  /** Absent where every user has their own. */
  base_url?: string;
  /** The variable that holds the vendor's key. */
  key?: string;
  /** The vendor's own origins, the only ones that get that key by default. If absent, that of `base_url`. */
  origins?: RegExp;
  /** Carries the bare key, in place of `Authorization: Bearer`. */
  key_header?: string;
  /** What the vendor's own tools read as a base URL. We only warn about it. */
  url_variable?: string;
  /** The provider's id in the price table. */
  prices?: string;
  /** A context window that its current models all have, at their base price. */
  window: number;
  /** The name of Chat Completions' output cap, where it is not `max_tokens`. */
  output_cap?: string;
  /** JSON Schema keywords that it refuses in a tool's parameters. */
  refused_keywords?: string[];
  /** The models whose prompts it caches only when asked to. */
  ask_to_cache?: RegExp;
}

/** llama.cpp turns schemas into a grammar, which these make too large to load. The runner enforces them anyway. */
const BOUNDS = ['maxLength', 'maxItems'];

export const PRESETS: Record<Exclude<ModelSpec['provider'], 'replay'>, ProviderPreset> = {
  anthropic: {
    wire: 'anthropic',
    base_url: 'https://api.anthropic.com',
    key: 'ANTHROPIC_API_KEY',
    url_variable: 'ANTHROPIC_BASE_URL',
    prices: 'anthropic',
    window: 200_000,
  },
  openai: {
    wire: 'responses',
    base_url: 'https://api.openai.com/v1',
    key: 'OPENAI_API_KEY',
    url_variable: 'OPENAI_BASE_URL',
    prices: 'openai',
    window: 272_000,
  },
  azure: {
    wire: 'responses',
    key: 'AZURE_OPENAI_API_KEY',
    origins: /^https:\/\/[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
    key_header: 'api-key',
    prices: 'azure',
    window: 128_000,
  },
  xai: { wire: 'responses', base_url: 'https://api.x.ai/v1', key: 'XAI_API_KEY', prices: 'x-ai', window: 128_000 },
  gemini: {
    wire: 'chat',
    base_url: 'https://generativelanguage.googleapis.com/v1beta/openai',
    key: 'GEMINI_API_KEY',
    prices: 'google',
    window: 200_000,
    refused_keywords: ['$schema', 'additionalProperties'],
  },
  groq: {
    wire: 'chat',
    base_url: 'https://api.groq.com/openai/v1',
    key: 'GROQ_API_KEY',
    prices: 'groq',
    window: 128_000,
    output_cap: 'max_completion_tokens',
  },
  openrouter: {
    wire: 'chat',
    base_url: 'https://openrouter.ai/api/v1',
    key: 'OPENROUTER_API_KEY',
    prices: 'openrouter',
    window: 128_000,
    ask_to_cache: /^~?anthropic\//,
  },
  ollama: { wire: 'chat', base_url: 'http://localhost:11434/v1', window: 32_000, refused_keywords: BOUNDS },
  'openai-compatible': { wire: 'chat', window: 128_000, refused_keywords: BOUNDS },
};

/** The variable whose value is sent as the key: the one that the task names, or the vendor's at the vendor's URL. */
export function keyVariable({ provider, base_url, api_key_env }: ModelSpec): string | undefined {
  if (provider === 'replay') return undefined;
  const preset = PRESETS[provider];
  return api_key_env ?? (base_url === undefined || isVendorUrl(base_url, preset) ? preset.key : undefined);
}

function isVendorUrl(url: string, { base_url, origins }: ProviderPreset): boolean {
  if (!URL.canParse(url)) return false;
  const { origin } = new URL(url);
  return origins ? origins.test(origin) : base_url !== undefined && origin === new URL(base_url).origin;
}
