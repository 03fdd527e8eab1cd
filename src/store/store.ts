/** One JSON document with compare-and-swap. What it holds is not trusted. */
export interface Store<Value> {
  /** Whether other machines see it. */
  shared: boolean;
  read(): Promise<Stored<Value>>;
  /** Writes `value` unless the store has moved on since the read that gave `token`. */
  swap(token: string, value: Value): Promise<boolean>;
}

export interface Stored<Value> {
  /** Absent in a store that has never been written. */
  value?: Value;
  token: string;
}
