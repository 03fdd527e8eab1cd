/** Stands in a word's text for whatever only the running shell will know. */
export const GAP = '\0';

/** Which of the files below a folder are meant. Patterns are fnmatch, on single names. */
export interface Filter {
  only?: string[];
  skip?: string[];
  skipFolders?: string[];
  skipDotfiles?: boolean;
  followsLinks?: boolean;
}

/** Paths that a command such as `find` prints. */
export interface Listing extends Filter {
  roots: Arg[];
  /** A test such as `-mtime` leaves out some of the paths. */
  narrowed?: boolean;
}

/** One word, as a program receives it. */
export interface Arg {
  text: string;
  /** An `ordinary` value comes from the owner's environment or the disk. Nothing can be assumed of `any`. */
  unknown?: 'ordinary' | 'any';
  /** It may turn out to be several words, or none. */
  loose?: boolean;
  /** It is one of these paths. */
  listing?: Listing;
  /** The glob that it came from, shared by all of that glob's matches. */
  glob?: { text: string };
}

export const ANYTHING: Arg = { text: GAP, unknown: 'any' };
export const ORDINARY: Arg = { text: GAP, unknown: 'ordinary' };
export const HERE: Arg = { text: '.' };

export const literal = (text: string): Arg => ({ text });

/** The text as it would be if every unknown stretch were empty. */
export const knownText = (arg: Arg): string => arg.text.replaceAll(GAP, '');

/** Whether a word whose value is unknown could turn out to be, or to hold, an option. */
export function mayBeOption(arg: Arg): boolean {
  if (!arg.unknown) return false;
  if (arg.unknown === 'any' && (arg.loose || arg.text.startsWith(GAP))) return true;
  return knownText(arg).startsWith('-') && !/^--[\w-]+=/.test(arg.text);
}

/** The words as they were written, with each glob in place of its matches. */
export function unglobbed(args: Arg[]): Arg[] {
  return args
    .filter((arg, index) => !arg.glob || arg.glob !== args[index - 1]?.glob)
    .map((arg) => (arg.glob ? { ...arg, text: arg.glob.text } : arg));
}

export const spell = (args: Arg[]): string =>
  args
    .map((arg) => arg.text)
    .join(' ')
    .replaceAll(GAP, '…');

export const baseName = (path: string): string => path.split('/').findLast(Boolean) ?? '';
