import { readLines } from './read.ts';
import { type ChainHead, decode, isTorn, START, type TrailRecord } from './record.ts';

export interface Verification {
  version: 1;
  ok: boolean;
  state: 'sealed' | 'unfinished' | 'broken';
  /** How many records are intact, counted from the first. */
  records: number;
  /** The hash of the last of them. */
  head: string;
  /** Stages that never sealed the trail, and that a later stage carried on from. */
  interruptions: number;
  /** The first line that is wrong or missing. */
  line?: number;
  message: string;
}

const CHANGED = 'it was changed, or is not a record';
const DISTRUST = 'Trust nothing from that line on, and compare the trail with another copy.';

function chainProblem(record: TrailRecord, last: ChainHead): string | undefined {
  if (record.seq !== last.seq + 1) return `it holds record ${record.seq}, so records were removed, added or reordered`;
  if (record.prev !== last.hash) return 'it does not follow from the record before it, so one of them was replaced';
  return undefined;
}

/** Checks the chain in one pass, a line at a time. `digest` is the `audit_digest` of the last stage's result. */
export async function verifyTrail(file: string, digest?: string): Promise<Verification> {
  const expected = digest?.trim().toLowerCase();
  let last = START;
  let sealed = false;
  let interruptions = 0;
  let expectedAt: number | undefined;
  let published = false;

  function verdict(state: Verification['state'], message: string, line = last.seq + 1): Verification {
    const ok = state === 'sealed';
    return { version: 1, ok, state, records: last.seq, head: last.hash, interruptions, ...(!ok && { line }), message };
  }
  const broken = (problem: string, line = last.seq + 1): Verification =>
    verdict('broken', `The trail is broken at line ${line}: ${problem}. ${DISTRUST}`, line);

  for await (const { bytes, whole } of readLines(file)) {
    sealed = false;
    if (!whole && isTorn(bytes, last)) break;
    const record = decode(bytes);
    if (!record) return broken(CHANGED);
    const problem = chainProblem(record, last);
    if (problem) return broken(problem);
    last = record;
    sealed = record.type === 'seal';
    if (record.type === 'interrupted') interruptions++;
    if (record.hash === expected) expectedAt = record.seq;
    published ||= record.type === 'published' && record.audit_digest === expected;
  }

  if (expected !== undefined && expectedAt === undefined) {
    const cause = 'No record has the expected digest: the trail was cut short or rewritten, or belongs to another run.';
    return verdict('broken', `${cause} It ends after line ${last.seq}. Compare it with another copy.`);
  }
  // The digest in a commit is taken before the push, so the trail always goes on after it.
  if (expectedAt !== undefined && expectedAt < last.seq && !published) {
    const cause = `The expected digest is that of line ${expectedAt}, but the trail goes on at line ${expectedAt + 1}.`;
    return verdict('broken', `${cause} If a later stage ran, use the digest from its result.`, expectedAt + 1);
  }
  if (!sealed) {
    const cause = 'The stage is still running or was killed, or the end was cut off. The next stage can carry it on.';
    return verdict('unfinished', `The trail is intact but unfinished: line ${last.seq + 1} should be a seal. ${cause}`);
  }
  const gaps = interruptions > 0 ? ` Stages that were interrupted on the way: ${interruptions}.` : '';
  const covered =
    published && expectedAt ? ` The digest is the published one, and covers lines 1 to ${expectedAt}.` : '';
  return verdict('sealed', `The trail is intact and sealed: ${last.seq} records, head ${last.hash}.${gaps}${covered}`);
}
