import type { Receipt } from '../core/result.ts';

const MAX_RECEIPTS = 100;

/** A run's start and end come first, then losses, then what went well. */
function rank({ event, delivered }: Receipt): number {
  if (event === 'session_start' || event === 'session_end') return 0;
  return delivered ? 2 : 1;
}

/** Few enough for a CI output. One last receipt stands for the rest, and is undelivered if any of them is. */
export function boundReceipts(receipts: Receipt[]): Receipt[] {
  if (receipts.length <= MAX_RECEIPTS) return receipts;
  const rest = new Set(receipts.toSorted((a, b) => rank(a) - rank(b)).slice(MAX_RECEIPTS - 1));
  const lost = [...rest].filter((receipt) => !receipt.delivered).length;
  const others: Receipt = {
    id: 'others',
    event: `${rest.size} more, listed in the audit trail`,
    url: '',
    delivered: lost === 0,
    attempts: [...rest].reduce((sum, receipt) => sum + receipt.attempts, 0),
    ...(lost > 0 && { error: `${lost} of them were not delivered` }),
  };
  return [...receipts.filter((receipt) => !rest.has(receipt)), others];
}
