import querystring from 'node:querystring';
import { invalid, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { secretsInCredentialFiles } from './credential-files.ts';
import type { Hook, Hooks, McpServer, ModelSpec, Task } from './task.ts';

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

/** What has settings that may hold a secret. */
type SecretHolder = Hook | McpServer | ModelSpec;

/** A short word must stand alone, so that `apiKey` and `GH_PAT` count and `MONKEY` and `PATH` do not. */
const SECRET_NAME =
  /(token|secret|passw(or)?d|passphrase|credential|(?<![a-z])((api|access|private)?key|(pg|db)?pass|pat|auth))s?(?![a-z])|_pwd?$/;
/** Names that only say where a secret is, or mean another kind of key. */
const NOT_SECRET_NAME =
  /_(file|path|dir|name|sock)$|^git_config_key_|(^|_)auth_(url|user|type|mode|method|host|domain|provider)$/;
/** The password in a URL, and in a connection string such as `Server=db;Password=…`. */
const EMBEDDED_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@|(?:^|[\s;?&])(?:password|pwd)=([^\s;&]+)/gi;
const OTLP_HEADERS = ['OTEL_EXPORTER_OTLP_HEADERS', 'OTEL_EXPORTER_OTLP_TRACES_HEADERS'];
const SECRET_HEADER = /auth|cookie|signature/i;

/** Redacting anything shorter would mangle ordinary text, and show by that what the secret is. */
const MIN_LENGTH = 6;

/** CI systems give an empty value for a secret that is missing, so that counts as unset. */
const variableIn = (name: string, env: Env): string | undefined => (Object.hasOwn(env, name) && env[name]) || undefined;

/** Fills in each `${NAME}` and `${NAME:-default}`. */
export function expandEnv(text: string, env: Env): string {
  return text.replace(REFERENCE, (reference, name: string, fallback?: string) => {
    const value = variableIn(name, env) ?? fallback;
    if (value !== undefined) return value;
    throw new StageError(
      invalid(`${reference} is used in the configuration, but ${name} is not set. Set it for this step.`),
    );
  });
}

/** Like `expandEnv`, but a name with no value and no default stays as it is written. */
export const expandKnown = (text: string, env: Env): string =>
  text.replace(
    REFERENCE,
    (reference, name: string, fallback?: string) => variableIn(name, env) ?? fallback ?? reference,
  );

export const unsetVariables = (hook: Hook, env: Env): string[] =>
  [
    ...variablesOf(hook, { needed: true }),
    ...(hook.type === 'http' && hook.secret_env ? [hook.secret_env] : []),
  ].filter((name) => !env[name]);

/** The values that must never leave the runner. */
export function secretsOf({ task, hooks }: { task: Task; hooks: Hooks }, env: Env): string[] {
  const endpoints: SecretHolder[] = [
    ...Object.values(hooks).flat(),
    ...Object.values(task.mcp_servers),
    ...Object.values(task.model ?? {}),
  ];
  const services = [task.model?.plan, task.model?.act, task.web_search, task.memory.embeddings];
  const valuesOf = (names: string[]): string[] => names.map((name) => String(env[name] ?? '').trim());

  const keys = valuesOf([
    ...services.flatMap((service) => service?.api_key_env ?? []),
    ...(task.setup_env ?? []),
    ...endpoints.flatMap((endpoint) => ('secret_env' in endpoint && endpoint.secret_env) || []),
  ]);
  const likely = [
    ...valuesOf([...Object.keys(env).filter(soundsSecret), ...endpoints.flatMap((one) => variablesOf(one))]),
    ...endpoints.flatMap(literalsOf),
    ...secretsInCredentialFiles(env),
    ...valuesOf(OTLP_HEADERS).flatMap(headerValuesIn),
    ...valuesOf(Object.keys(env)).flatMap(passwordsIn),
  ];
  // Even a declared key may be a placeholder, such as `ollama`, but a longer one is believed whatever it looks like.
  const secrets = [
    ...keys.filter((key) => key.length >= 8),
    ...[...keys, ...likely].filter((value) => !isOrdinary(value)),
  ];
  return [...new Set(secrets)];
}

function settingsOf(endpoint: SecretHolder): [name: string, value: string][] {
  if ('url' in endpoint) return [['url', endpoint.url], ...Object.entries(endpoint.headers)];
  if ('provider' in endpoint) return Object.entries(endpoint.headers ?? {});
  return 'args' in endpoint
    ? [...Object.entries(endpoint.env), ...endpoint.args.map((word): [string, string] => ['args', word])]
    : [];
}

/** With `needed`, only those that have no default. */
function variablesOf(endpoint: SecretHolder, { needed = false } = {}): string[] {
  if ('type' in endpoint && endpoint.type === 'command') return endpoint.env;
  return settingsOf(endpoint).flatMap(([, value]) =>
    [...value.matchAll(REFERENCE)].flatMap(([, name = '', fallback]) => (needed && fallback !== undefined ? [] : name)),
  );
}

const literalsOf = (endpoint: SecretHolder): string[] =>
  settingsOf(endpoint)
    .filter(([name, value]) => (soundsSecret(name) || SECRET_HEADER.test(name)) && value.search(REFERENCE) < 0)
    .map(([, value]) => value.replace(/^(bearer|basic|token) +/i, ''));

/** Of `name=value,name=value`. */
const headerValuesIn = (pairs: string): string[] =>
  pairs.split(',').map((pair) => querystring.unescape(pair.slice(pair.indexOf('=') + 1)).trim());

/** Each as it is written, and as a program that decodes the URL would print it. */
function passwordsIn(value: string): string[] {
  const passwords = [...value.matchAll(EMBEDDED_PASSWORD)].map(([, inUrl, named]) => inUrl ?? named ?? '');
  return [...passwords, ...passwords.map((password) => querystring.unescape(password))];
}

function soundsSecret(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
  return SECRET_NAME.test(words) && !NOT_SECRET_NAME.test(words);
}

/** Short, a single word such as `postgres`, a number such as a token limit, or a path. */
function isOrdinary(value: string): boolean {
  if (value.length < MIN_LENGTH || /^([A-Za-z][a-z]{0,11}|[A-Z]{1,12}|\d{1,9})$/.test(value)) return true;
  // One base64 secret in 64 starts with a slash.
  const base64 = /^[A-Za-z\d+/]{20,}=*$/.test(value) && /[A-Z]/.test(value) && !/^\/[A-Za-z][a-z]{2,}\//.test(value);
  return /^(~|\.{1,2})?\/.*$/.test(value) && !base64;
}
