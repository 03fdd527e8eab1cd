#!/usr/bin/env bash
# Installs bubblewrap on Debian or Ubuntu, and permits it where AppArmor restricts user namespaces.
# It changes the machine, so it is meant for throw-away ones, such as GitHub's runners. Needs root or sudo.
set -euo pipefail

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

# The runner's sandbox is one bubblewrap inside another.
works() {
  bwrap --ro-bind / / --dev /dev --bind /proc /proc --unshare-user --unshare-net \
    bwrap --dev-bind / / --unshare-user --unshare-pid --proc /proc true
}

install() {
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=60 bubblewrap
}

if ! command -v bwrap >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo 'This script needs Debian or Ubuntu. On another Linux, install bubblewrap with its package manager.' >&2
    exit 1
  fi
  # The package lists that came with the machine are usually recent enough.
  install || { as_root apt-get update -qq && install; }
fi

restricted=$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null || true)
if [ "$restricted" = 1 ] && ! works 2>/dev/null; then
  # Lasts until the next boot. It replaces Ubuntu's own profile of this name, which forbids the inner bubblewrap.
  as_root apparmor_parser --replace --skip-cache <<PROFILE
abi <abi/4.0>,
profile bwrap "$(readlink -f "$(command -v bwrap)")" flags=(unconfined) {
  userns,
}
PROFILE
fi

if ! works; then
  echo 'bubblewrap is installed but cannot start a sandbox. docs/security.md lists the remedies.' >&2
  exit 1
fi
echo "$(bwrap --version) is ready."
