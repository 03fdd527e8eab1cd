import { count } from '../core/wording.ts';
import { readTrail } from './read.ts';
import { type Verification, verifyTrail } from './verify.ts';

export interface HistoryVerification {
  version: 1;
  ok: boolean;
  /** `unlinked`: each trail is sealed, but they are not one history. */
  state: Verification['state'] | 'unlinked';
  /** Oldest first. */
  trails: (Verification & { file: string })[];
  message: string;
}

/** How a trail is tied to others. */
interface TrailLinks {
  file: string;
  started: string;
  /** The hashes of its first and last records. Copies of one run folder share the first. */
  first?: string;
  last?: string;
  /** The hashes of all its records. */
  digests: Set<string>;
  /** The digests that its stages name as coming before them. */
  follows: { digest: string; seq: number }[];
}

async function linksOf(file: string): Promise<TrailLinks> {
  const links: TrailLinks = { file, started: '', digests: new Set(), follows: [] };
  for await (const record of readTrail(file)) {
    links.first ??= record.hash;
    links.started ||= record.ts;
    links.last = record.hash;
    links.digests.add(record.hash);
    if (record.type === 'session_start' && record.previous_trail) {
      links.follows.push({ digest: record.previous_trail, seq: record.seq });
    }
  }
  return links;
}

const holds = (trail: TrailLinks, digest = ''): boolean => trail.digests.has(digest);
const follows = (later: TrailLinks, earlier: TrailLinks): boolean =>
  holds(later, earlier.last) || later.follows.some(({ digest }) => holds(earlier, digest));

/** Why the trails, oldest first, are not one history. Only the first may start from a trail that is not here. */
function gapIn(trails: TrailLinks[]): string | undefined {
  for (const trail of trails) {
    const isStart = (seq: number): boolean => seq === 1 && trail.first === trails[0]?.first;
    const missing = trail.follows.find(({ digest, seq }) => !isStart(seq) && !trails.some((one) => holds(one, digest)));
    if (missing) {
      return `${trail.file} follows the trail with the digest ${missing.digest}, which is missing or was rewritten.`;
    }
    const fork = trails.find((one) => one.first === trail.first && !holds(one, trail.last) && !holds(trail, one.last));
    if (fork)
      return `${trail.file} and ${fork.file} start alike and then differ, so one of them may have been rewritten.`;
  }
  const linked = new Set(trails.slice(0, 1));
  for (const known of linked) {
    for (const trail of trails) if (follows(trail, known) || follows(known, trail)) linked.add(trail);
  }
  const apart = trails.find((trail) => !linked.has(trail));
  return apart && `Nothing links ${apart.file} to ${trails[0]?.file}. It belongs to another task or thread.`;
}

/** Checks each trail, in any order, and that they form one history. `digest` must be that of one of them. */
export async function verifyHistory(files: string[], digest?: string): Promise<HistoryVerification> {
  const links: TrailLinks[] = [];
  for (const file of files) links.push(await linksOf(file));
  links.sort((a, b) => Date.parse(a.started) - Date.parse(b.started));
  const trails: HistoryVerification['trails'] = [];
  for (const { file } of links) trails.push({ file, ...(await verifyTrail(file)) });
  const verdict = (state: HistoryVerification['state'], message: string): HistoryVerification => {
    return { version: 1, ok: state === 'sealed', state, trails, message };
  };

  const bad = trails.find(({ state }) => state === 'broken') ?? trails.find(({ ok }) => !ok);
  if (bad) return verdict(bad.state, `These are not one intact history: ${bad.file} is ${bad.state}.`);
  const gap = gapIn(links);
  if (gap) return verdict('unlinked', `These are not one history. ${gap}`);
  const expected = digest?.trim().toLowerCase();
  if (expected !== undefined && !links.some((trail) => holds(trail, expected))) {
    return verdict(
      'broken',
      'No trail has the expected digest: the last one is missing, or was cut short or rewritten.',
    );
  }
  const earlier = links[0]?.follows.find(({ seq }) => seq === 1)?.digest;
  const start = earlier ? ` It continues an earlier trail, with the digest ${earlier}.` : '';
  return verdict('sealed', `The ${count(trails.length, 'trail')} form one history.${start}`);
}
