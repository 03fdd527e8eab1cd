/** Anything shorter turns up in ordinary text too often to be masked. */
const MIN_LENGTH = 6;
const MIN_LINE = 8;

const percentEncoded = (text: string): string =>
  text.replace(/[^\w.~-]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));

function escapedForms(secret: string): string[] {
  const strict = percentEncoded(secret);
  const json = JSON.stringify(secret).slice(1, -1);
  return [
    strict,
    strict.replace(/%../g, (byte) => byte.toLowerCase()),
    strict.replaceAll('%20', '+'),
    strict.replaceAll('%2F', '/'),
    strict.replace(/%2[1789A]/g, decodeURIComponent),
    new URLSearchParams({ s: secret }).toString().slice('s='.length),
    json,
    json.replaceAll('/', '\\/'),
  ];
}

/** Inside longer data a secret starts at one of three alignments, and its edge characters mix with its neighbours. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const cores = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...cores].flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}

/** The encodings of a secret. Its lines count singly, because a diff or a log puts a prefix on each. */
export function formsOf(value: string): string[] {
  const secret = value.trim();
  if (secret.length < MIN_LENGTH) return [];
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const longLines = lines.filter((line) => line.length >= MIN_LINE && !/^-----[A-Z ]+-----$/.test(line));
  return [secret, ...longLines, ...escapedForms(secret), ...base64Forms(secret)];
}

/** Tokens that have a known prefix. Bare hex and base64 are left alone: they are mostly hashes. */
export const TOKEN_SHAPES: RegExp[] = [
  /ghs_\d{1,20}_[\w-]{10,1000}\.[\w-]{10,5000}\.[\w-]{10,1000}/,
  /gh[pousr]_[A-Za-z0-9]{36,255}/,
  /github_pat_\w{40,255}/,
  /glpat-[\w-]{20,255}/,
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,255}/,
  /(?:sk-|gsk_|xai-|npm_|hf_)[A-Za-z0-9]{32,255}/,
  /[sr]k_live_[A-Za-z0-9]{20,255}/,
  /pypi-AgE[\w-]{50,1000}/,
  /AIza[\w-]{35,255}/,
  /A[KS]IA[A-Z0-9]{16}\b/,
  /xox[abeprs]-\d[A-Za-z0-9-]{20,255}/,
  /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/\w{24,64}/,
  /whsec_[A-Za-z0-9+/]{32,88}={0,2}/,
  /eyJ[\w-]{10,1000}\.eyJ[\w-]{10,5000}\.[\w-]{20,1000}/,
  /BEGIN (?<=-----BEGIN )[A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\[rn]){1,40}[A-Za-z0-9+/]{40}[A-Za-z0-9+/=\s\\]{0,7000}/,
];
