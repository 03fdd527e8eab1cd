const PYTHON_NAME = String.raw`([A-Za-z][\w.-]*)(?:\[[\w, -]*\])?\s*`;

/** Keys that look like a dependency with its version, and are not. */
const NOT_A_PACKAGE =
  /^(version|edition|rust-version|resolver|node|npm|pnpm|yarn|python|requires-python|\w+[-_]version|minversion|go|toolchain)$/;

/** For each kind of manifest, a line that declares a dependency. The first group is its name. */
const DECLARATIONS: [RegExp, RegExp][] = [
  [
    /^package\.json$/,
    /^"(@?[\w./-]+)":\s*"(?:[\^~<>=]*\d[\w.+-]*(?:"| [|<>-])|\*"|latest"|(?:npm|workspace|catalog|file|link|github|git\+?\w*):|https?:[^"]*\.(?:tgz|tar\.gz)"|[\w-]+\/[\w.-]+#)/,
  ],
  [/^(requirements|constraints)[\w.-]*\.(txt|in)$/, new RegExp(`^${PYTHON_NAME}(?:[<>=~!@;#]|$)`)],
  [/^(pyproject\.toml|setup\.py)$/, new RegExp(`(?:^|[[,]\\s*)["']${PYTHON_NAME}(?:[<>=~!]=|[<>@;])`)],
  [
    /^(Cargo\.toml|pyproject\.toml|Pipfile)$/,
    /^([\w-]+)\s*=\s*(?:"[\^~<>=]*[\d*]|\{.*\b(?:version|git|path|workspace)\s*=)/,
  ],
  [/^Cargo\.toml$/, /^\[(?:.+[.-])?dependencies\.([\w-]+)\]/],
  [/^go\.mod$/, /^(?:require\s+)?(\S+\.\S+) v\d\S*$/],
  [/^go\.mod$/, /=> (\S+\.\S+) v\d/],
  [/^Gemfile$/, /^gem ["']([\w-]+)/],
  [/^pom\.xml$/, /<artifactId>([^<]+)</],
  [
    /^build\.gradle(\.kts)?$/,
    /^\w*(?:[iI]mplementation|[aA]pi|Only|classpath|Processor)\W+(?:platform\W+)?([\w.-]+[:.][\w.-]+)/,
  ],
];

/** Python lists may hold bare names, which count only below a line that opens a list of dependencies. */
function bareNames(hunk: string[], mark: string): string[] {
  let inList = false;
  return hunk.flatMap((line) => {
    const [opening] = /^.\s*[\w.-]+\s*=\s*\[/.exec(line) ?? [];
    if (opening) inList = /dependencies|requires|\b(dev|tests?)\b/.test(opening);
    const names = inList && line.startsWith(mark) ? line.match(/(?<=["'])[A-Za-z][\w.-]*(?=["'])/g) : undefined;
    if (/\],?$/.test(line)) inList = false;
    return names ?? [];
  });
}

/** The packages that a manifest's hunks add. A new version of one that was there is no addition. */
export function addedDependencies(name: string, hunks: string[][]): string[] {
  const patterns = DECLARATIONS.flatMap(([file, line]) => (file.test(name) ? new RegExp(line, 'g') : []));
  const declared = (mark: string): string[] =>
    hunks.flatMap((hunk) => [
      ...hunk
        .filter((line) => line.startsWith(mark))
        .flatMap((line) => patterns.flatMap((pattern) => [...line.slice(1).trim().matchAll(pattern)]))
        .map(([, found = '']) => found),
      ...(/^(pyproject\.toml|setup\.py)$/.test(name) ? bareNames(hunk, mark) : []),
    ]);
  if (patterns.length === 0) return [];
  const before = new Set(declared('-'));
  return [...new Set(declared('+'))].filter((found) => !before.has(found) && !NOT_A_PACKAGE.test(found));
}
