import { invalid, Stop } from '../events/result.ts';
import type { Env, Hooks, Task } from './task.ts';

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

/** Matched against whole words of a name, so that `apiKey` and `NPM_TOKEN` count and `KEYBOARD` does not. */
const SECRET_WORD =
  /(?:token|secret|password|passwd|passphrase|credential|(?<![a-z])(?:api|access|private|secret)?key)s?(?![a-z])/;
const SECRET_HEADER = /auth|cookie|signature/i;

/** Redacting anything shorter would mangle ordinary text, and show by that what the secret is. */
const MIN_LENGTH = 8;

/** Fills in each `${NAME}`. CI systems give an empty value for a secret that is missing, so that counts as unset. */
export function expandEnv(text: string, env: Env): string {
  return text.replace(REFERENCE, (reference, name: string) => {
    const value = Object.hasOwn(env, name) && env[name];
    if (value) return value;
    throw new Stop(invalid(`${reference} is used in the configuration, but ${name} is not set. Set it for this step.`));
  });
}

/** The values that must never leave the runner. */
export function secretsOf({ task, hooks }: { task: Task; hooks: Hooks }, env: Env): string[] {
  const everyHook = Object.values(hooks).flat();
  const endpoints = [...everyHook, ...Object.values(task.mcp_servers)];
  const settings = endpoints.flatMap((each) =>
    Object.entries('headers' in each ? each.headers : Array.isArray(each.env) ? {} : each.env),
  );
  const urls = endpoints.flatMap((each) => ('url' in each ? [each.url] : []));

  const declared = [
    ...[task.model.plan, task.model.act, task.web_search, task.memory.embeddings].map((each) => each?.api_key_env),
    ...everyHook.map((hook) => (hook.type === 'http' ? hook.secret_env : undefined)),
  ];
  const likely = [
    ...Object.keys(env).filter(soundsSecret),
    ...everyHook.flatMap((hook) => (hook.type === 'command' ? hook.env : [])),
    ...[...urls, ...settings.map(([, value]) => value)].flatMap(namesIn),
  ];
  const literals = settings
    .filter(([name, value]) => (soundsSecret(name) || SECRET_HEADER.test(name)) && namesIn(value).length === 0)
    .map(([, value]) => value.replace(/^(bearer|basic|token) +/i, ''));

  const valuesOf = (names: (string | undefined)[]): string[] =>
    names.map((name) => String((name && env[name]) ?? '').trim());
  const values = [...valuesOf(declared), ...[...valuesOf(likely), ...literals].filter((value) => !isOrdinary(value))];
  return [...new Set(values.filter((value) => value.length >= MIN_LENGTH))];
}

const namesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, name = '']) => name);

const soundsSecret = (name: string): boolean =>
  SECRET_WORD.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());

/** A single word such as `password` or `disabled`, or a path. Base64 may start with a slash too, but is no path. */
function isOrdinary(value: string): boolean {
  if (/^([A-Za-z][a-z]{0,11}|[A-Z]{1,12})$/.test(value)) return true;
  const base64 = /^[A-Za-z\d+/]{20,}=*$/.test(value) && /[A-Z]/.test(value) && !/^\/[A-Za-z][a-z]{2,}\//.test(value);
  return /^(~|\.{1,2})?\/[^\n]*$/.test(value) && !base64;
}
