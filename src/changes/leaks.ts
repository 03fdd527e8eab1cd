import fs from 'node:fs';
import path from 'node:path';
import type { GateContext } from '../gate/call.ts';
import { isSecret } from '../gate/secrets.ts';
import type { Change, Trees } from '../git/trees.ts';
import { bytePath } from '../os/files.ts';
import type { RunContext } from '../runtime/context.ts';
import { findIn } from './patch-text.ts';
import { type ChangeSet, changesIn } from './saved-patch.ts';
import { mayChange } from './scope.ts';

/** A patch shows neither a binary file's content nor that of one in Git LFS. */
const OPAQUE = ['\nGIT binary patch\n', '\n+oid sha256:'];

/** The changes that would put a secret in the patch: a configured one, or a secret file that the plan does not name. */
export async function leaks(
  context: RunContext,
  trees: Trees,
  { gate, changes, patch }: { gate: GateContext; changes: ChangeSet; patch: Buffer },
): Promise<Change[]> {
  const { secretsIn } = context.redactor;
  const changed = await changesIn(trees, changes);
  const uncommitted = (secrets: string[]): Promise<string[]> => trees.notCommitted(changes.baseline.commit, secrets);
  const shows = (await uncommitted(findIn(patch, secretsIn))).length > 0;
  const mayHold = shows || OPAQUE.some((mark) => patch.includes(mark));
  const secretsOf = ({ path: file, after }: Change): string[] => [
    ...secretsIn(file),
    ...(after.mode.startsWith('100') ? findIn(fs.readFileSync(bytePath(gate.workspace, file)), secretsIn) : []),
  ];
  const held = mayHold ? changed.map(secretsOf) : [];
  const secrets = await uncommitted(held.flat());
  const holding = changed.filter((_, at) => held[at]?.some((secret) => secrets.includes(secret)));
  // Then it is in a line that was removed, or in a link.
  if (shows && holding.length === 0) return changed;
  const isSecretFile = (change: Change): boolean =>
    isSecret(path.join(gate.workspace, change.path), gate) && !mayChange(context, gate, change);
  return changed.filter((change) => holding.includes(change) || isSecretFile(change));
}
