import type { Publication, State } from '../approval/state.ts';
import { statementOf } from '../audit/statement.ts';
import { sha256 } from '../core/digest.ts';
import { approversOf } from '../events/provenance.ts';
import { tallyOf } from '../events/tally.ts';
import { writeJson } from '../os/files.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ApprovedPatch } from './branch.ts';

/** Writes the change's in-toto statement, and tells the run's listeners that it is published. */
export function recordPublication(
  { folder, events, redactor, emit }: RunContext,
  { acted, work }: State,
  { plan, grant, patch }: ApprovedPatch,
  publication: Publication,
): void {
  const statement = statementOf({
    provenance: tallyOf(events),
    plan,
    approval: grant,
    model: acted?.model,
    checks: acted?.checks ?? [],
    patch: { digest: sha256(patch), files: work?.files ?? [] },
    publication,
  });
  writeJson(folder.attestation, redactor.value(statement));
  const { branch, commit, pr_url, audit_digest } = publication;
  emit({ type: 'published', branch, commit, pr_url, audit_digest, approved_by: approversOf(grant) });
}
