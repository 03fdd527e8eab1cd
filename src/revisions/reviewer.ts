import { invalid, type Outcome } from '../core/result.ts';

export const MAX_REMARK = 8000;

export const remarkTooLong = (flag: string): Outcome =>
  invalid(`${flag} is longer than ${MAX_REMARK} characters. Shorten it.`);
