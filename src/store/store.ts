import { failed, StageError } from '../core/result.ts';

/** One JSON document with compare-and-swap. What it holds is not trusted. */
export interface Store<Value> {
  /** Whether other machines see it. */
  shared: boolean;
  read(): Promise<Stored<Value>>;
  /** What was last read or written, where a read is dear. It may be out of date, and then a swap fails. */
  last?(): Stored<Value> | undefined;
  /** Writes `value` unless the store has moved on since the read that gave `token`. */
  swap(token: string, value: Value): Promise<boolean>;
}

export interface Stored<Value> {
  /** Absent in a store that has never been written. */
  value?: Value;
  token: string;
}

/** The store refused a document for its size, so the same write would fail again. */
export class TooLarge extends StageError {
  constructor(where: string, said: string) {
    const next = "Have the task make a smaller change, or raise the remote's limit.";
    super(failed('limit', `The remote refused ${where} as too large. ${next}\n${said}`));
  }
}
