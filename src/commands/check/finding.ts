export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'problem';
  /** For a warning or a problem, the cause and the remedy. */
  message: string;
}
