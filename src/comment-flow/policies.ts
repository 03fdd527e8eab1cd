import path from 'node:path';
import { openDocument } from '../config/document.ts';
import { valueAt } from '../config/outline.ts';
import { invalid, messageOf, StageError } from '../core/result.ts';
import type { Forge } from '../forge/forge.ts';
import { inside, temporaryFolder, writeAtomic } from '../os/files.ts';
import type { FlowOptions } from './options.ts';

/** `owner/repo/path@ref`. A file of that name in the checkout is never read instead. */
const ELSEWHERE = /^([\w-][\w.-]*\/[\w.-]+)\/([^@]+\.(?:ya?ml|json|toml))@(\S+)$/i;

/** Copies the policy, and the signers file that it names, into a temporary folder. */
async function download(forge: Forge | undefined, reference: string, folder: string): Promise<string> {
  const [, repository = '', file = '', ref = ''] = ELSEWHERE.exec(reference) ?? [];
  async function copy(name: string): Promise<string> {
    const target = path.join(folder, name);
    try {
      if (!forge?.readFile) throw new Error("That takes a token for GitHub's or Gitea's API.");
      if (!inside(folder, target)) throw new Error(`${name} is not in the repository.`);
      writeAtomic(target, await forge.readFile(repository, name, ref));
      return target;
    } catch (error) {
      const token = "The job's own token can read no other private repository.";
      throw new StageError(
        invalid(`The policy ${reference} cannot be read, so nothing runs. ${messageOf(error)} ${token}`),
      );
    }
  }
  const policy = await copy(file);
  const signers = valueAt((await openDocument(policy, reference)).value, ['approvals', 'signers']);
  if (typeof signers === 'string') await copy(path.posix.join(path.posix.dirname(file), signers));
  return policy;
}

/** The options with a local copy of each policy that is in another repository. */
export async function withCentralPolicies(options: FlowOptions, forge?: Forge): Promise<FlowOptions> {
  const policyNames: Record<string, string> = {};
  const layers = options.policy?.map(async (layer) => {
    if (!ELSEWHERE.test(layer)) return layer;
    const copy = await download(forge, layer, temporaryFolder('policy', options.env.RUNNER_TEMP));
    policyNames[copy] = layer;
    return copy;
  });
  return { ...options, policy: layers && (await Promise.all(layers)), policyNames };
}
