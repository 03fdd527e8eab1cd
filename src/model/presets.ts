import type { ModelSpec } from '../config/task.ts';

export interface ProviderPreset {
  wire: 'anthropic' | 'responses' | 'chat';
  /** Absent where every user has their own. */
  base_url?: string;
  /** The variable that holds the vendor's key. */
  key?: string;
  /** The vendor's own origins, the only ones that get that key by default. If absent, that of `base_url`. */
  origins?: RegExp;
  /** How to do without a key, for the message that there is none. */
  login?: string;
  /** Its address comes from the environment, and `api_key_env` names a bearer token. */
  cloud?: true;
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

const AZURE = {
  origins: /^https:\/\/[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
  login: 'log in with azure/login',
};

export const PRESETS: Record<Exclude<ModelSpec['provider'], 'replay'>, ProviderPreset> = {
  anthropic: {
    wire: 'anthropic',
    base_url: 'https://api.anthropic.com',
    key: 'ANTHROPIC_API_KEY',
    login: 'use federation, with ANTHROPIC_FEDERATION_RULE_ID',
    url_variable: 'ANTHROPIC_BASE_URL',
    prices: 'anthropic',
    window: 200_000,
  },
  openai: {
    wire: 'responses',
    base_url: 'https://api.openai.com/v1',
    key: 'OPENAI_API_KEY',
    login: 'use federation, with OPENAI_IDENTITY_PROVIDER_ID',
    url_variable: 'OPENAI_BASE_URL',
    prices: 'openai',
    window: 272_000,
  },
  azure: {
    wire: 'responses',
    key: 'AZURE_OPENAI_API_KEY',
    ...AZURE,
    key_header: 'api-key',
    prices: 'azure',
    window: 128_000,
  },
  bedrock: {
    wire: 'anthropic',
    cloud: true,
    key: 'AWS_BEARER_TOKEN_BEDROCK',
    origins: /^https:\/\/bedrock-runtime(-fips)?\.[a-z]+(-[a-z]+)+-\d\.amazonaws\.com$/,
    login: 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, as aws-actions/configure-aws-credentials does',
    url_variable: 'ANTHROPIC_BEDROCK_BASE_URL',
    prices: 'aws',
    window: 200_000,
  },
  vertex: {
    wire: 'anthropic',
    cloud: true,
    origins: /^https:\/\/([a-z\d-]+-)?aiplatform\.((us|eu)\.rep\.)?googleapis\.com$/,
    login: 'set GOOGLE_APPLICATION_CREDENTIALS, as google-github-actions/auth does',
    url_variable: 'ANTHROPIC_VERTEX_BASE_URL',
    prices: 'google',
    window: 200_000,
  },
  foundry: {
    wire: 'anthropic',
    cloud: true,
    key: 'ANTHROPIC_FOUNDRY_API_KEY',
    ...AZURE,
    key_header: 'x-api-key',
    url_variable: 'ANTHROPIC_FOUNDRY_BASE_URL',
    prices: 'anthropic',
    window: 200_000,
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
  return api_key_env ?? (isVendorUrl(base_url, preset) ? preset.key : undefined);
}

export function isVendorUrl(url: string | undefined, { base_url, origins }: ProviderPreset): boolean {
  if (url === undefined) return true;
  if (!URL.canParse(url)) return false;
  const { origin } = new URL(url);
  return origins ? origins.test(origin) : base_url !== undefined && origin === new URL(base_url).origin;
}
