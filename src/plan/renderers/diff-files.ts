/* Frozen, like the renderers that use it. That is why it reads a patch itself: a library's reading could change. */

/** One file's part of a patch, ready to be shown. */
export interface ShownFile {
  name: string;
  /** Such as "new", "renamed from a.js" or "binary". */
  notes: string[];
  added: number;
  removed: number;
  /** A lock file, or one that a program writes. */
  generated: boolean;
  text: string;
}

const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.(lock|lockb|lockfile|min\.js|min\.css|map|pb\.go|generated\.\w+)|[^/]+_pb2\.py)$|(^|\/)(dist|vendor|generated)\//;

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** Git writes an unusual name in quotes, with escapes for its bytes. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_all, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

function nameIn(header: string[], field: (lead: string) => string | undefined): string {
  const renamed = field('rename to ');
  if (renamed) return unquote(renamed);
  // Otherwise the line names the same file twice.
  const both = (header[0] ?? '').slice('diff --git '.length);
  return unquote(both.slice((both.length + 1) / 2)).slice('b/'.length);
}

function shownFile(part: string): ShownFile {
  const lines = part.replace(/\n$/, '').split('\n');
  const start = lines.findIndex((line) => line.startsWith('@@ ') || line === 'GIT binary patch');
  const header = start < 0 ? lines : lines.slice(0, start);
  const binary = lines[start] === 'GIT binary patch';
  const body = start < 0 || binary ? [] : lines.slice(start);
  const field = (lead: string): string | undefined => header.find((line) => line.startsWith(lead))?.slice(lead.length);

  const content = body.filter((line) => /^[ +-]/.test(line));
  const crlf = content.length > 0 && content.every((line) => line.endsWith('\r'));
  const [mode, from] = [field('new mode ') ?? field('new file mode '), field('rename from ')];
  const notes = [
    field('new file mode ') && 'new',
    field('deleted file mode ') && 'deleted',
    from && `renamed from ${unquote(from)}`,
    mode === '120000' && 'symlink',
    mode === '100755' && 'executable',
    field('new mode ') === '100644' && 'no longer executable',
    binary && 'binary',
    crlf && 'CRLF',
  ].filter((note) => typeof note === 'string');

  // In a file with both kinds of line end, a changed one must not look like no change.
  const shown = body.map((line) => line.replace(/\r$/, crlf ? '' : '\\u{d}'));
  const name = nameIn(header, field);
  return {
    name,
    notes,
    added: content.filter((line) => line.startsWith('+')).length,
    removed: content.filter((line) => line.startsWith('-')).length,
    generated: GENERATED.test(name),
    text: [...header.filter((line) => !line.startsWith('index ')), ...(binary ? ['(binary content)'] : shown)].join(
      '\n',
    ),
  };
}

export const filesInPatch = (base64: string): ShownFile[] =>
  Buffer.from(base64, 'base64')
    .toString()
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .map(shownFile);
