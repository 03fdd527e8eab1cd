// A policy file that no task names is ignored, while its author believes that it applies.
import fs from 'node:fs';
import path from 'node:path';
import { openDocument } from './document.ts';
import { policySchema } from './policy-schema.ts';

const MAX_BYTES = 64 * 1024;

/** Keys that a task does not have. A task may lie beside many other files, and this spares parsing them. */
const POLICY_KEY =
  /(^|[{,[])\s*"?(approvals|approval_mode|rules|default_\w+|confirm|plan_mode|paths|command_blacklist|rate_limit|network|sandbox|models|agents)"?\s*[:=.\]]/m;

function textsOf(files: string[]): [file: string, text: string][] {
  return files.flatMap((given): [string, string][] => {
    try {
      const file = fs.realpathSync(given);
      const stats = fs.statSync(file);
      return stats.isFile() && stats.size <= MAX_BYTES ? [[file, fs.readFileSync(file, 'utf8')]] : [];
    } catch {
      return [];
    }
  });
}

/** The whole name, so that `upgrade-policy.yaml` does not count as `policy.yaml`. */
const mentions = (text: string, name: string): boolean =>
  text
    .split(name)
    .slice(0, -1)
    .some((before) => !/[\w.-]$/.test(before));

/** The valid policies in `folder` that are none of the `used` files, and that no other task there names. */
export async function unusedPolicies(folder: string, used: string[]): Promise<string[]> {
  // By content, since a central policy is read from a download or from the machine's copy.
  const inForce = new Set(textsOf(used).map(([, text]) => text));
  const names = fs.readdirSync(folder).filter((name) => /\.(ya?ml|json|toml)$/i.test(name));
  const others = textsOf(names.map((name) => path.join(folder, name))).filter(([, text]) => !inForce.has(text));
  const tasks = others.map(([, text]) => text).filter((text) => /\bprompt(_file)?"?\s*[:=]/.test(text));
  const unused: string[] = [];
  for (const [file, text] of others) {
    if (!POLICY_KEY.test(text) || tasks.some((task) => mentions(task, path.basename(file)))) continue;
    const document = await openDocument(file).catch(() => undefined);
    if (document && policySchema().safeParse(document.value, { jitless: true }).success) unused.push(file);
  }
  return unused;
}
