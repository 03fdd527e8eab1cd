import { type Arg, mayBeOption, ORDINARY } from '../arg.ts';
import type { Parsed } from '../options.ts';
import { type Behaviour, type Program, touch } from '../part.ts';
import type { Table } from './spec.ts';

const POWER: Behaviour = { changes: 'stops the machine', floor: "changes the machine's power state" };
const CHANGES: Behaviour = { changes: 'is not known to be read-only with these arguments' };

/** A program that only reports when its words, joined by spaces, fit the pattern. */
const reportsIf =
  (pattern: RegExp): Program =>
  (args) =>
    !args.some(mayBeOption) && pattern.test(args.map(({ text }) => text).join(' ')) ? {} : CHANGES;

const powersOffIf =
  (pattern: RegExp): Program =>
  (args) =>
    args.some(({ text }) => pattern.test(text)) ? POWER : CHANGES;

const noOperands = ({ operands }: Parsed): Behaviour => (operands.length > 0 ? CHANGES : {});

/** Programs that report on the machine, or act on it. */
export const SYSTEM: Table = {
  'whoami id groups logname uname arch nproc tty which': (args) => ({
    prints: args.every(({ text }) => /^(-[a-gi-z]+|\w[\w.+-]*)$/.test(text)) ? ORDINARY : undefined,
  }),
  'whereis type uptime users who w free df cal ncal locale getconf printenv lscpu lsblk lsmod lsusb vmstat': () => ({}),
  'pgrep pidof pstree netstat last findmnt mountpoint lspci lsb_release sw_vers apropos whatis help dirs tput clear':
    () => ({}),
  ps: (args) => ({ reads: touch(args.some(showsEnvironment) ? [{ text: '/proc/self/environ' }] : [], 'file') }),
  date: {
    operands: 'text',
    strict: true,
    flags: '-uR --utc --universal --rfc-email --debug',
    optional: '-I --iso-8601',
    values: '-dr --date --reference --rfc-3339',
    reads: '-f --file',
    more: ({ operands }) => (operands.every(({ text }) => text.startsWith('+')) ? {} : { changes: 'sets the clock' }),
  },
  hostname: {
    operands: 'text',
    strict: true,
    flags: '-AadfiIs --fqdn --short --domain --ip-address --all-ip-addresses',
    more: noOperands,
  },
  lsof: { operands: 'text', refuses: '-D' },
  locate: { more: () => ({ reads: touch([{ text: '/' }], 'name') }) },
  shopt: reportsIf(/^(-[pq] ?)?\w*$/),
  history: reportsIf(/^\d*$/),
  jobs: reportsIf(/^(-[lprs]+)?$/),
  'alias mount': reportsIf(/^$/),
  'umask ulimit': reportsIf(/^(-[a-zA-Z]+)?$/),
  ifconfig: reportsIf(/^(-a|\w[\w.:-]*)?$/),
  ip: reportsIf(/^(-[46os] |-br )*(a|addr|address|link|r|route|neigh)( (show|list)( [\w.:-]+)*)?$/),
  ss: reportsIf(/^(-[46aelnopstuwx]+( |$))*$/),
  top: reportsIf(/^(-b ?-?n ?\d+|-n ?\d+ -b)$/),
  crontab: reportsIf(/^-l$/),
  'nvidia-smi': reportsIf(/^((-L|-q|--list-gpus|--query-gpu=\S+|--format=\S+)( |$))*$/),
  'pip pip3': reportsIf(
    /^(-V|--version|check|(freeze|list)( (-[elv]|--(all|user|local|editable|exclude-editable|not-required|disable-pip-version-check|format[= ]\w+)))*|show( -[fv]| --files)?( \w[\w.-]*)+)$/,
  ),
  npm: reportsIf(/^(-v|--version|(ls|list|root|prefix)( (-[ag]|--(all|json|depth[= ]\d+|omit=\w+)|@?\w[\w./-]*))*)$/),
  gem: reportsIf(/^(-v|--version|list( \w[\w.-]*)*)$/),
  dpkg: reportsIf(/^(-[lLsS]|--list|--get-selections)( [^-\s]\S*)*$/),
  rpm: reportsIf(/^-q[afil]*( [\w/][\w./+-]*)*$/),
  'java javac': reportsIf(/^--?version$/),
  'node ruby php': reportsIf(/^(-v|--version)$/),
  'python python2 python3': reportsIf(/^(-VV?|--version)$/),
  'make cmake ninja deno bun docker': reportsIf(/^--version$/),
  'source .': ([script]) => ({ changes: 'runs a script', reads: touch(script ? [script] : [], 'file') }),

  'shutdown reboot halt poweroff kexec': () => POWER,
  'init telinit': powersOffIf(/^[06]$/),
  'systemctl loginctl': powersOffIf(
    /^(poweroff|reboot|soft-reboot|halt|kexec|suspend|hibernate|hybrid-sleep)(\.target)?$/,
  ),
  'mkfs mke2fs mkswap mkdosfs mkntfs newfs': () => ({ ...CHANGES, floor: 'creates a file system' }),
  'wipefs blkdiscard sfdisk sgdisk fdisk parted': (args) => ({
    ...CHANGES,
    writes: args.some(({ text }) => /^(-l|--list)$/.test(text))
      ? []
      : touch(
          args.filter(({ text }) => text.startsWith('/')),
          'file',
        ),
  }),
};

/** BSD-style `e`, as in `ps auxe`, prints each process's environment. */
function showsEnvironment(arg: Arg, index: number, args: Arg[]): boolean {
  if (arg.unknown === 'any' || /environ/.test(arg.text) || /^-[a-zA-Z]*E/.test(arg.text)) return true;
  const isValue = /^(-[a-zA-Z]*[oOCuUp]|[a-z]*o|--(sort|format|user))$/.test(args[index - 1]?.text ?? '');
  // Linux reads `-auxe` as BSD options too.
  return !isValue && arg.text.includes('e') && /^(-(?=.*x))?[a-zA-Z]+$/.test(arg.text);
}
