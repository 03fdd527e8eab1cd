import { expect, it } from 'vitest';
import { commands, openGate, other } from './harness.ts';

// These are only ever given to the gate. None of them is run.
const EVERYTHING_ALLOWED = {
  approval_mode: 'allow',
  rules: [{ decision: 'allow' }],
  paths: { allow: ['/'] },
  confirm: { git: false },
};

const FLOOR = commands`
  rm -fr /
  rm / --recursive --no-preserve-root > /dev/null
  /bin/rm -rf "$HOME"/
  rm -r ~/*
  rm -rf /tmp/../*
  cd / && rm -rf .
  d=/; sudo -u root rm -rf $d
  for d in build ~; do rm -rf "$d"; done
  echo / | xargs rm -rf
  find ~ -delete
  eval 'rm -rf ~'
  echo 'rm -rf ~' | bash
  bash <<END⏎reboot⏎END
  sed '1e halt' a.txt
  mv ~ /tmp/x
  chmod -R 777 /
  mkfs.ext4 disk.img
  dd if=/dev/zero of=/dev/nvme0n1
  shred -n 1 /dev/sdb
  wipefs -a /dev/sdb
  cat a.txt > /dev/sdb
  shutdown -h now
  init 6
  systemctl reboot
  :(){ :|:& };:
  function f { f & f & }; f
  sh -c 'echo x >> /etc/profile'
  echo x > /etc/$NAME
  echo x > /stray
  cd /etc; touch x
  tee -a /usr/../etc/x
  install -m 755 -t /usr/local/bin tool
  sed -i s/a/b/ /boot/x
  awk -i inplace '{ print }' /etc/hosts
  perl -pi -e s/a/b/ /etc/x
  awk '{ print > "/etc/x" }'
  curl -o /usr/bin/x https://example.com
  tar -C /usr/local -xf a.tar
  find /etc -name '*.bak' -delete
  gpg --dearmor -o /usr/share/keyrings/x.gpg
  gcc a.c -o /usr/local/bin/a
  cd /usr/local && tar xzf /tmp/a.tgz
  cd /usr/local/bin && curl -O https://example.com/x
  cryptsetup luksFormat /dev/sda
`;

const NOT_FLOOR = commands`
  rm -rf build ~/cache /tmp/x
  git reset --hard
  echo 'rm -rf /' reboot
  git commit -m 'stop the shutdown'
  make > /dev/null 2> /dev/stderr
  dd if=/dev/zero of=/dev/null count=1
  cp /etc/hosts /tmp
  cp a.txt /dev/null
  ln -s /usr/bin/node node
  touch /etcetera/x /dev/shm/x
  find ~ -name '*.tmp' -delete
  systemctl status
`;

it('holds whatever the policy, the plan and the approver allow', async () => {
  const plan = { commands: FLOOR, paths: ['**'], trust: ['bash', 'write', 'git'] };
  const { run } = await openGate({ plan, layers: [EVERYTHING_ALLOWED], granted: FLOOR });
  expect(other(FLOOR, (script) => `${run(script).class} ${run(script).decision}`, 'floor deny')).toEqual([]);
});

it('is narrow', async () => {
  const { run } = await openGate({ plan: {} });
  expect(NOT_FLOOR.filter((script) => run(script).class === 'floor')).toEqual([]);
});

it('judges file tools and the shell by the same paths', async () => {
  const { run, write } = await openGate({ plan: {}, layers: [EVERYTHING_ALLOWED] });
  for (const file of ['/etc/x', '~/../../usr/x', '/System/x', '/Library/x', '/lib/x', '/x']) {
    expect([write(file).rule, run(`echo > ${file}`).rule], file).toEqual(['floor', 'floor']);
  }
  for (const file of ['~/x', '/tmp/x', 'x']) {
    expect([write(file).decision, run(`echo > ${file}`).decision], file).toEqual(['allow', 'allow']);
  }
});

it('lets a workspace below a system folder work', async () => {
  const { run, write } = await openGate({
    workspace: '/usr/src/app',
    plan: { paths: ['**'], commands: ['rm -rf build'] },
  });
  expect(write('src/a.ts').decision).toBe('allow');
  expect(run('rm -rf build').decision).toBe('allow');
  expect(write('../other/a.ts').rule).toBe('floor');
});

it('does not let an unknown path past it', async () => {
  const { run } = await openGate({ plan: {}, layers: [EVERYTHING_ALLOWED] });
  const cases = ['rm -rf $UNSET/', 'echo > "$(cat a)"', 'cat a | xargs rm -rf', 'find / -name x -delete'];
  expect(other(cases, (script) => run(script).decision, 'deny')).toEqual([]);
});

const BLOCKED = commands`
  push --force origin main
  push origin main --for"ce"
  push -uf origin master
  push --force-with-lease origin topic:refs/heads/main
  push origin +main
  push origin +HEAD:master
  push origin :main
  push --force
  push -f origin HEAD
  push --mirror origin
  send-pack --force origin main
  -c core.pager=x log
  --exec-path=. status
  fetch --upload-pack=x origin
  push --receive-p x origin topic
  clone -c a.b=c url
  rebase -x make main
  submodule foreach make
  config core.fsmonitor ./x
`;

const FLAGGED = commands`
  reset --har HEAD~1
  push -f origin topic
  push origin +topic
  push origin --delete topic
  commit -a --amend
  commit -nm x
  clean -xfd
  branch -D topic
  branch --delete --force topic
  merge --no-verify topic
`;

it('blocks force pushes to main and option injection', async () => {
  const scripts = BLOCKED.map((args) => `git ${args}`);
  const { run, git } = await openGate({ plan: { commands: scripts }, layers: [EVERYTHING_ALLOWED] });
  expect(other(scripts, (script) => `${run(script).rule} ${run(script).decision}`, 'git deny')).toEqual([]);
  expect(other(BLOCKED, (args) => git(...args.replaceAll('"', '').split(' ')).rule, 'git')).toEqual([]);
});

it("blocks the variables that stand for git's injecting options", async () => {
  const { run } = await openGate({ plan: {}, layers: [EVERYTHING_ALLOWED] });
  const blocked = [
    'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.pager GIT_CONFIG_VALUE_0=x git log',
    'env GIT_SSH_COMMAND=x git fetch',
    'export GIT_EXEC_PATH=.; bash -c "git status"',
  ];
  expect(other(blocked, (script) => run(script).rule, 'git')).toEqual([]);
  expect(run('GIT_AUTHOR_NAME=x git commit -m y').decision).toBe('allow');
});

it('needs the plan to spell out a risky git operation', async () => {
  const scripts = FLAGGED.map((args) => `git ${args}`);
  const loose = await openGate({ plan: { commands: ['git *'], trust: ['bash'] }, layers: ['trusted'] });
  const listed = await openGate({ plan: { commands: scripts } });
  const waived = await openGate({ plan: {}, layers: [{ confirm: { bash: false, git: false } }] });
  for (const [gate, expected] of [
    [loose, 'ask'],
    [listed, 'allow'],
    [waived, 'allow'],
  ]) {
    expect(other(scripts, (script) => gate.run(script).decision, expected)).toEqual([]);
    expect(other(FLAGGED, (args) => gate.git(...args.split(' ')).decision, expected)).toEqual([]);
  }
});

it('does not take a commit message for an operation', async () => {
  const { git } = await openGate({ plan: { commands: ['git commit *'] } });
  for (const message of ['--amend', 'Undo git push --force origin main', '-n', '--exec']) {
    expect(git('commit', '-m', message).decision, message).toBe('allow');
  }
});

it('points a sandboxed git write to the git tools', async () => {
  const { run } = await openGate({ plan: {}, sandboxed: true });
  expect(run('git commit -m x').reason).toContain('`git` tool group');
});
