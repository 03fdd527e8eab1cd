// How Bedrock and Vertex wrap Anthropic's Messages API, and what each demands of a request.
import { createHash, createHmac } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { demand } from './model-rules.ts';

/** The only AWS keys that the server knows. */
export const AWS_KEYS = {
  AWS_ACCESS_KEY_ID: 'made-up-key-id',
  AWS_SECRET_ACCESS_KEY: 'made-up-secret-key',
  AWS_SESSION_TOKEN: 'made-up-session-token',
  AWS_REGION: 'eu-west-1',
};

const PATHS = {
  bedrock: /^\/model\/([^/]+)\/invoke-with-response-stream$/,
  vertex: /^\/v1\/projects\/[^/]+\/locations\/[^/]+\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/,
};

export const cloudOf = (path) => Object.keys(PATHS).find((cloud) => PATHS[cloud].test(path));

/** The request as Anthropic's own API would get it. Throws if the cloud would refuse it. */
export function fromCloud(request) {
  const { cloud, path, headers, body } = request;
  demand(body.anthropic_version, 'anthropic_version: Field required');
  for (const field of ['model', 'cache_control', ...(cloud === 'bedrock' ? ['stream'] : [])]) {
    demand(!(field in body), `${field}: Extra inputs are not permitted`);
  }
  if (cloud === 'bedrock' && headers.authorization?.startsWith('AWS4')) checkSignature(request);
  else demand(/^Bearer \S+$/.test(headers.authorization), 'the request has no credentials');
  return { ...body, model: PATHS[cloud].exec(path)[1], ...(cloud === 'bedrock' && { stream: true }) };
}

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const hmac = (key, text) => createHmac('sha256', key).update(text).digest();

/** Signature Version 4, worked out here independently of the SDK. */
function checkSignature({ path, headers, text }) {
  const [, id, scope, names, signature] = /Credential=([^/]+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  demand(
    id === AWS_KEYS.AWS_ACCESS_KEY_ID && headers['x-amz-security-token'] === AWS_KEYS.AWS_SESSION_TOKEN,
    'unknown credentials',
  );
  demand(
    scope.endsWith(`/${AWS_KEYS.AWS_REGION}/bedrock/aws4_request`),
    'the credential is scoped to another region or service',
  );
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    'POST',
    path.split('/').map(encodeURIComponent).join('/'),
    '',
    signed.join(''),
    names,
    sha256(text),
  ];
  const key = scope.split('/').reduce(hmac, `AWS4${AWS_KEYS.AWS_SECRET_ACCESS_KEY}`);
  const expected = hmac(
    key,
    ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical.join('\n'))].join('\n'),
  );
  demand(signature === expected.toString('hex'), 'the signature does not match');
}

function uint(size, value) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

const withChecksum = (...parts) => Buffer.concat([...parts, uint(4, crc32(Buffer.concat(parts)))]);

/** One message of AWS's binary event stream: an event, or `{ exception: { type, message } }`. */
export function awsFrame({ exception, ...event }) {
  const fields = exception
    ? { ':message-type': 'exception', ':exception-type': exception.type }
    : { ':message-type': 'event', ':event-type': 'chunk' };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) => [
      uint(1, name.length),
      Buffer.from(name),
      uint(1, 7),
      uint(2, value.length),
      Buffer.from(value),
    ]),
  );
  const payload = Buffer.from(
    JSON.stringify(exception ?? { bytes: Buffer.from(JSON.stringify(event)).toString('base64') }),
  );
  return withChecksum(
    withChecksum(uint(4, 16 + headers.length + payload.length), uint(4, headers.length)),
    headers,
    payload,
  );
}
