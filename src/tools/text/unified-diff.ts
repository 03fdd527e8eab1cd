export interface Hunk {
  /** The line that its header names, counted from 1, if it names one. */
  line?: number;
  /** Lines as `splitLines` gives them: the last is empty unless the text lacks a final newline. */
  before: string[];
  after: string[];
}

/** Without `from` the file is new, and without `to` it is deleted. */
export interface FilePatch {
  from?: string;
  to?: string;
  executable?: boolean;
  hunks: Hunk[];
}

const FORMAT = 'Each file needs "--- a/PATH" and "+++ b/PATH", then hunks that start with "@@".';

/** Reads a unified diff as models write it: the counts in a hunk's header are often wrong, so they are not used. */
export function parseDiff(diff: string): FilePatch[] {
  const lines = diff
    .replace(/^```.*\n|\n```\s*$/g, '')
    .replace(/(\r?\n)+$/, '')
    .split(/\r?\n/);
  const hasNames = (at: number): boolean => /^--- .*\n\+\+\+ .*\n@@/.test(lines.slice(at, at + 3).join('\n'));
  const sections: string[][] = [];
  let inGitHeader = false;
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('diff ') || (hasNames(at) && !inGitHeader)) sections.push([]);
    if (line.startsWith('diff ') || line.startsWith('@@') || hasNames(at)) inGitHeader = line.startsWith('diff ');
    sections.at(-1)?.push(line);
  }
  if (sections.length === 0) throw new Error(`This is not a unified diff. ${FORMAT}`);
  return sections.map(parseFile);
}

function parseFile(lines: string[]): FilePatch {
  const [header = '', ...hunks] = lines.join('\n').split(/\n(?=@@)/);
  const field = (pattern: string): string | undefined => header.match(new RegExp(`^${pattern}`, 'm'))?.[1];
  const mode = field('new (?:file )?mode (\\d+)');
  if (/^(GIT binary|Binary files|copy from)/m.test(header) || (mode && !mode.startsWith('100'))) {
    throw new Error('A patch cannot hold binaries, links or copies. Use a command for those.');
  }
  const unchanged = field('diff --git "?a/(.+?)"? "?b/\\1"?$');
  const name = (marker: string, rename: string, absent: string): string | undefined => {
    const given = field(`${marker} ([^\\t\\n]+)`);
    if (given === '/dev/null' || field(`(${absent}) file mode`)) return undefined;
    const plain = field(`rename ${rename} (.+)`) ?? unchanged;
    if (plain !== undefined) return unquote(plain);
    if (given === undefined) throw new Error(`A file in the patch has no name. ${FORMAT}`);
    return unquote(given).replace(/^[ab]\//, '');
  };
  return {
    from: name('---', 'from', 'new'),
    to: name('\\+\\+\\+', 'to', 'deleted'),
    ...(mode && { executable: mode === '100755' }),
    hunks: hunks.map(parseHunk),
  };
}

function parseHunk(text: string): Hunk {
  const [header = '', ...lines] = text.split('\n');
  const side = (other: string): string[] => {
    const own = lines.filter((line, at) => (line.startsWith('\\') ? lines[at - 1]?.[0] : line[0]) !== other);
    const texts = own.filter((line) => !line.startsWith('\\')).map((line) => line.slice(1));
    return own.at(-1)?.startsWith('\\') ? texts : [...texts, ''];
  };
  const stray = lines.find((line) => /^[^ +\-\\]/.test(line));
  if (stray) throw new Error(`Each line of a hunk must start with a space, "-" or "+", unlike: ${stray}`);
  const line = header.match(/^@@ -(\d+)/)?.[1];
  return { ...(line && { line: Number(line) }), before: side('+'), after: side('-') };
}

/** Git quotes an unusual name as C would, with its bytes in octal. */
function unquote(name: string): string {
  const escapes: Record<string, string> = { t: '\t', n: '\n', r: '\r' };
  const bytes = Buffer.from(name.replace(/^"(.*)"$/, '$1'))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
