// The sandbox is two bubblewraps, one inside the other. The outer one lasts as long as the Shell, and holds the view
// of the files and the network that its commands share. The inner one is made for each command.

/** Follows the outer sandbox's mounts. The inner one can mount its own /proc only where a whole one is in view. */
export const OUTER = ['--unshare-user', '--unshare-net', '--dev', '/dev', '--bind', '/proc', '/proc', '--chdir', '/'];

/**
 * There is no `--new-session`: the outer sandbox has no terminal, and a command must stay in the group that the
 * runner signals.
 */
export const INNER = [
  ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL', '--die-with-parent'],
  ...['--dev-bind', '/', '/'],
  // While a writable /proc lies underneath, a command could mount another like it.
  ...['--remount-ro', '/proc', '--proc', '/proc'],
  // Root needs no capability to change the kernel's settings in /proc/sys.
  ...(process.getuid?.() === 0 ? ['--remount-ro', '/proc'] : []),
];
