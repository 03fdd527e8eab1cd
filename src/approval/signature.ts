import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { canonicalJson } from '../core/digest.ts';
import { invalid, messageOf, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';
import { remove, temporaryFolder } from '../os/files.ts';
import { runProcess } from '../os/process.ts';
import type { Approval } from './state.ts';

const NAMESPACE = ['-n', 'gated-runner'];

/** The note and the trust change what act does, so they are signed along with the id. */
const statement = (plan_id: string, { note, trust }: Approval): string =>
  canonicalJson({ version: 1, plan_id, note, trust });

async function sshKeygen(args: string[], env: Env, input?: string): ReturnType<typeof runProcess> {
  const missing = (cause: string): never => {
    throw new StageError(invalid(`Signed approvals need ssh-keygen (${cause}). Install the OpenSSH client.`));
  };
  const options = { cwd: os.tmpdir(), env, input, timeout: 120 };
  const result = await runProcess('ssh-keygen', ['-Y', ...args], options).catch((error) => missing(messageOf(error)));
  return result.exit_code === 127 ? missing(result.stderr.trim()) : result;
}

export async function sign(plan_id: string, approval: Approval, key: string, env: Env): Promise<string> {
  const { exit_code, stdout, stderr } = await sshKeygen(
    ['sign', '-f', key, ...NAMESPACE],
    env,
    statement(plan_id, approval),
  );
  if (exit_code === 0) return stdout;
  const next = 'Give an SSH private key, or add a key with a passphrase to ssh-agent and give its .pub file.';
  throw new StageError(invalid(`Could not sign with ${key}: ${stderr.trim()}\n${next}`));
}

/** Who signed, if the signature is good and `signers`, the text of an allowed-signers file, lists its key. */
export async function signerOf(
  plan_id: string,
  approval: Approval,
  signers: string,
  env: Env,
): Promise<string | undefined> {
  if (!approval.signature) return undefined;
  const folder = temporaryFolder('signature');
  try {
    const [allowed, signature] = [path.join(folder, 'signers'), path.join(folder, 'signature')];
    fs.writeFileSync(allowed, signers);
    fs.writeFileSync(signature, `${approval.signature.replaceAll('\r', '').trim()}\n`);
    const files = ['-f', allowed, '-s', signature];
    // One key always gives the same first name, so it cannot count as two signers.
    const [name] = (await sshKeygen(['find-principals', ...files], env)).stdout.split('\n');
    if (!name) return undefined;
    const checked = await sshKeygen(['verify', ...files, '-I', name, ...NAMESPACE], env, statement(plan_id, approval));
    return checked.exit_code === 0 ? name : undefined;
  } finally {
    remove(folder);
  }
}
