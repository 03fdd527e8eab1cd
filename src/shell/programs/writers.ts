import { type Arg, baseName, HERE, spell } from '../arg.ts';
import type { Parsed } from '../options.ts';
import { type Behaviour, isSink, merge, touch, writing } from '../part.ts';
import { fromSpec, orHere, type ProgramSpec, type Table } from './spec.ts';

const RECURSIVE = '-rR --recursive';
const TARGET = '-t --target-directory';
const NETWORK: Behaviour = { changes: 'uses the network' };

const writesOperands = ({ operands }: Parsed): Behaviour => writing(operands);

const CP = copies('-S --suffix', (sources) => ({ reads: touch(sources, 'tree') }));

const TAR: ProgramSpec = {
  operands: 'text',
  strict: true,
  flags: '-acjJOtvxz --bzip2 --create --extract --gzip --list --to-stdout --verbose --wildcards --xz --zstd',
  values: '-Cf --directory --exclude --file --strip-components',
  more: (parsed) => {
    const archives = parsed.values('-f --file');
    if (archives.some(({ text, unknown }) => unknown === 'any' || text.includes(':'))) return NETWORK;
    if (parsed.has('-cru --create')) return merge(writing(archives), { reads: touch(parsed.operands, 'tree') });
    const shows = parsed.has('-tO --list --to-stdout');
    return merge(
      { reads: touch(archives, 'file') },
      shows ? {} : writing(orHere(parsed.values('-C --directory')), 'name'),
    );
  },
};

/** Programs that write, with where they write, so that the floor and the path policy apply to them. */
export const WRITERS: Table = {
  rm: {
    operands: 'text',
    flags: RECURSIVE,
    more: (parsed) => writing(parsed.operands, parsed.has(RECURSIVE) ? 'tree' : 'file', { removes: true }),
  },
  'rmdir unlink': { operands: 'text', more: ({ operands }) => writing(operands, 'file', { removes: true }) },
  'mkdir mkfifo mknod': { operands: 'text', values: '-m --mode', more: ({ operands }) => writing(operands, 'name') },
  touch: { operands: 'text', values: '-drt --date --reference', more: writesOperands },
  'truncate shred': { operands: 'text', values: '-nrs --size --reference --iterations', more: writesOperands },
  'chmod chown chgrp chattr': {
    operands: 'text',
    flags: '-R --recursive',
    optional: '--reference',
    more: (parsed) => {
      const modeIsOption = parsed.has('--reference -rwx');
      return writing(parsed.operands.slice(modeIsOption ? 0 : 1), parsed.has('-R --recursive') ? 'tree' : 'file');
    },
  },
  'sponge dos2unix unix2dos setfacl fallocate badblocks cryptsetup': {
    operands: 'text',
    values: '-lmx',
    more: writesOperands,
  },
  go: (args, input) =>
    /^(version|env( -json| -changed)*( [A-Z][A-Z\d_]*)*)$/.test(spell(args))
      ? {}
      : fromSpec({ operands: 'text', writes: '-o', more: () => ({ changes: 'runs or builds code' }) })(args, input),
  rename: { operands: 'text', more: ({ operands }) => writing(operands.slice(1)) },
  zip: {
    operands: 'text',
    more: ({ operands }) => merge(writing(operands.slice(0, 1)), { reads: touch(operands.slice(1), 'tree') }),
  },
  'gcc g++ cc clang clang++ nvcc rustc gpg gpg2 pandoc': {
    operands: 'text',
    writes: '-o --output',
    more: () => ({ changes: 'is not known to be read-only' }),
  },
  tee: {
    operands: 'text',
    strict: true,
    flags: '-aip --append --ignore-interrupts',
    more: ({ operands }) => (operands.every(isSink) ? {} : writing(operands.filter((file) => !isSink(file)))),
  },
  cp: (args, input) =>
    args[1] && args.length === 2 && isSink(args[1])
      ? { changes: 'copies a file', reads: touch(args.slice(0, 1), 'file') }
      : fromSpec(CP)(args, input),
  install: copies('-gmoS --group --mode --owner', (sources, parsed) =>
    parsed.has('-d') ? writing(sources, 'name') : { reads: touch(sources, 'file') },
  ),
  mv: copies('-S --suffix', (sources) =>
    merge(writing(sources, 'tree', { removes: true }), { reads: touch(sources, 'tree') }),
  ),
  ln: copies('-S --suffix', (sources, parsed) =>
    parsed.has('-s --symbolic') ? {} : merge(writing(sources), { reads: touch(sources, 'file') }),
  ),
  'rsync scp': {
    operands: 'text',
    values: '-eiP --exclude --include --rsh',
    more: ({ operands }) =>
      writing(
        operands
          .slice(1)
          .slice(-1)
          .filter(({ text }) => !/^[^/]*:/.test(text)),
        'name',
      ),
  },
  dd: (args) => {
    const files = (key: string): Arg[] =>
      args.filter(({ text }) => text.startsWith(key)).map((arg) => ({ ...arg, text: arg.text.slice(key.length) }));
    return merge(writing(files('of=').filter((file) => !isSink(file))), { reads: touch(files('if='), 'file') });
  },
  patch: {
    operands: 'text',
    values: '-ip --input --strip',
    writes: '-do --directory --output',
    more: ({ operands }) => writing(operands.slice(0, 1)),
  },
  perl: {
    operands: 'text',
    values: '-eE',
    optional: '-0iIlmM',
    more: (parsed) => {
      if (parsed.only('-v') && parsed.given.length > 0 && parsed.operands.length === 0) return {};
      return merge(
        { changes: 'runs code' },
        parsed.has('-i') ? writing(parsed.operands.slice(parsed.has('-eE') ? 0 : 1)) : {},
      );
    },
  },
  curl: {
    operands: 'text',
    values: '-AbdeFHuXw --data --data-binary --form',
    reads: '-T --upload-file',
    writes: '-cDo --output --output-dir --dump-header --cookie-jar',
    more: (parsed) => {
      const sent = parsed
        .values('-dF --data --data-binary --form')
        .flatMap(({ text }) => /^(?:\w+=)?@([^;]+)/.exec(text)?.[1] ?? []);
      const saved = parsed.has('-O --remote-name') ? writing([HERE], 'name') : {};
      return merge(NETWORK, saved, {
        reads: touch(
          sent.map((text) => ({ text })),
          'file',
        ),
      });
    },
  },
  wget: { operands: 'text', writes: '-oOP --output-document --output-file --directory-prefix', more: () => NETWORK },

  'gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd': {
    operands: 'files',
    strict: true,
    flags: '-123456789cdfklnqtv --decompress --force --keep --list --quiet --stdout --test --to-stdout --verbose',
    more: (parsed) => {
      const files = parsed.operands.filter(({ text }) => text !== '-');
      const looks = parsed.has('-lt --list --test') && !parsed.has('-d --decompress');
      return looks || parsed.has('-c --stdout --to-stdout') || files.length === 0 ? {} : writing(files);
    },
  },
  tar: ([first, ...rest], input) =>
    // The oldest form has its letters in the first word, with no dash.
    fromSpec(TAR)(
      first
        ? [/^[a-zJO]+$/.test(first.text) ? { text: `-${first.text.replace(/f(.+)/, '$1f')}` } : first, ...rest]
        : [],
      input,
    ),
  zipinfo: { more: ({ operands }) => ({ reads: touch(operands.slice(0, 1), 'file') }) },
  unzip: {
    strict: true,
    ordered: true,
    flags: '-clpqtvzZ1',
    more: (parsed) => {
      const folder = parsed.operands.filter((_, index) => parsed.operands[index - 1]?.text === '-d');
      const lists = parsed.has('-clptvzZ') && !parsed.operands.some(({ text }) => text.startsWith('-'));
      return merge({ reads: touch(parsed.operands.slice(0, 1), 'file') }, lists ? {} : writing(folder, 'name'));
    },
  },
};

/** `SOURCE… TARGET`, or `-t TARGET SOURCE…`. */
function copies(values: string, ofSources: (sources: Arg[], parsed: Parsed) => Behaviour): ProgramSpec {
  const more = (parsed: Parsed): Behaviour => {
    const sources = [...parsed.operands];
    const target =
      parsed.values(TARGET)[0] ?? (sources.length > 1 || parsed.has('-d') ? sources.pop() : undefined) ?? HERE;

    // Only the disk knows whether the target is a folder, so both readings are judged.
    const inside = sources
      .filter(({ unknown }) => !unknown && !target.unknown)
      .map((source) => ({ text: `${target.text}/${baseName(source.text)}` }));
    return merge(writing([target], 'name'), writing(inside), ofSources(sources, parsed));
  };
  return { operands: 'text', values: `${TARGET} ${values}`, more };
}
