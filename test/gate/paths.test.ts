import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { commands, openGate, other } from './harness.ts';

const SOURCES = {
  'src/a.py': '',
  'src/deep/b.py': '',
  'README.md': '',
  '.git/config': '[core]\n',
  '.runner/t/plan.json': '',
};
const TOKEN = '[http]\n\textraheader = AUTHORIZATION: basic abc\n';
const SECRETS = { ...SOURCES, '.env': '', '.git/config': TOKEN };

const RECURSIVE = commands`
  grep -rn x .
  grep -r x
  rg --hidden x
  rg -g '*' x
  git grep x
  diff -r . src
  find . -type f | xargs cat
  find . -type f -exec cat {} +
  find . -name '*.py' -o -type f | xargs cat
  cat $(find . -type f)
  find . -type f | while read -r f; do cat "$f"; done
  grep -rl x . | xargs head
  git grep -l x | xargs head
  grep -r x $(find src -name none)
`;

const NARROW = commands`
  rg x
  rg -t py -g '*.{py,md}' x
  grep -rn x src
  grep -rn --include='*.py' x .
  grep -r --exclude='.env*' --exclude-dir=.git x .
  git grep x -- '*.py'
  find . -name '*.py' | xargs grep x
  find . -type f \( -name '*.py' -o -name '*.md' \) | sort | head | xargs wc -l
  find . -path ./dist -prune -o -name '*.py' -print | xargs cat
  git ls-files '*.py' | xargs cat
  git grep -lw x -- '*.py' | xargs cat
  rg -l x | xargs sed -n 1p
  for f in src/*.py; do cat "$f"; done
  cat *
  ls -la . .env
  find . -type f
  cd src && cat ../README.md
  cd src; cat ../README.md
  git log --grep /api/ -- src
  git config user.name
  grep .env README.md
`;

describe('reads in the shell', () => {
  it.each([false, true])('never name a secret or leave the workspace (sandboxed: %s)', async (sandboxed) => {
    const { run, workspace } = await openGate({ files: SECRETS, sandboxed });
    fs.symlinkSync('.env', `${workspace}/settings`);
    fs.symlinkSync(scratch(), `${workspace}/out`);
    const cases = commands`
      cat .env
      cat .e*
      cat .[e]nv
      cat .{x,e}nv
      cat src/../.ENV.local
      cat settings
      cat out/../x
      cat < .env
      f=.en; cat §{f}v
      grep -f .env README.md
      grep -e x .env
      sed 'r .env' README.md
      awk '{ getline x < ".env" }'
      jq --rawfile a .env -n .
      cd src && cat ../.env
      cd missing; cat ../x
      (cd src); cat ../x
      cd .. && ls
      git -C .. status
      git -C src diff ../.env
      git show HEAD:.env
      git config --list
      git remote -v
      cat .git/config
      cat /proc/self/environ
      cat /proc/*/environ
      ps auxe
      cat ~/.ssh/id_ed25519
      ls /
      cat $FILE
      cat "$(cat README.md)"
      cat README.md | xargs cat
      echo .env | xargs cat
      find .. | xargs cat
      wc --files0-from=README.md
      cat .runner/t/plan.json
    `;
    expect(other(cases, (script) => `${run(script).class} ${run(script).decision}`, 'read deny')).toEqual([]);
    expect(run('ls', '..').decision).toBe('deny');
  });

  it('may recurse where there is no secret, or a sandbox masks it', async () => {
    for (const options of [{ files: SOURCES }, { files: SECRETS, sandboxed: true }]) {
      const { run } = await openGate(options);
      expect(other([...RECURSIVE, ...NARROW], (script) => run(script).decision, 'allow')).toEqual([]);
    }
  });

  it('may otherwise recurse only past the secrets', async () => {
    const { run } = await openGate({ files: SECRETS });
    expect(other(RECURSIVE, (script) => run(script).rule, 'paths.secret')).toEqual([]);
    expect(other(NARROW, (script) => run(script).decision, 'allow')).toEqual([]);
    expect(run('grep -r x .').reason).toContain('grep_search');
  });

  it("treats git's configuration as a secret only when it holds one", async () => {
    const clean = await openGate({ files: SOURCES });
    expect(clean.run('git remote -v && git config -l').decision).toBe('allow');
    const { run } = await openGate({ files: { '.git/config': 'url = https://user:pass@example.com/a.git' } });
    expect([run('git remote -v').decision, run('grep -r x .').decision]).toEqual(['deny', 'deny']);
  });

  it('minds symlinks and names that split', async () => {
    const { run, workspace } = await openGate({ files: { ...SOURCES, 'odd/a -i b.txt': '' } });
    fs.symlinkSync('/etc/hostname', `${workspace}/src/link`);
    const allowed = ['grep -r x src', 'find src -type f | xargs cat', 'grep -r x odd'];
    const refused = ['grep -R x src', 'find src | xargs cat', 'find odd -type f | xargs sed p'];
    expect(other(allowed, (script) => run(script).decision, 'allow')).toEqual([]);
    expect(other(refused, (script) => run(script).decision, 'deny')).toEqual([]);
  });

  it('reads a revision’s path from the top', async () => {
    const { run } = await openGate({ files: SOURCES, layers: [{ paths: { secret: ['conf/keys.yml'] } }] });
    expect(run('cd src && git show HEAD:conf/keys.yml').rule).toBe('paths.secret');
  });
});

describe('paths.allow', () => {
  it('compares by segment, after symlinks', async () => {
    const { read, workspace } = await openGate({
      files: SOURCES,
      layers: [{ paths: { allow: ['src', '~/notes', 'docs/*.md'] } }],
    });
    fs.symlinkSync('../README.md', `${workspace}/src/up`);
    expect(other(['src/a.py', '~/notes/a', 'docs/a.md'], (file) => read(file).decision, 'allow')).toEqual([]);
    expect(
      other(
        ['src2/a', 'src/up', 'src/../README.md', '~/notes2', 'docs/a.txt'],
        (file) => read(file).rule,
        'paths.allow',
      ),
    ).toEqual([]);
  });

  it('opens no credentials, however wide', async () => {
    const { read } = await openGate({ layers: [{ paths: { allow: ['/'], secret: [] } }] });
    expect(read('/etc/hostname').decision).toBe('allow');
    const cases = ['/proc/1/environ', '/proc/self/root/etc/x', '~/.aws/credentials', '.git/config'];
    expect(other(cases, (file) => read(file).rule, 'paths.secret')).toEqual([]);
  });

  it('is widened by the folder of long output', async () => {
    const spills = scratch({ '1.txt': '' });
    const { run } = await openGate({ readable: [spills] });
    expect(run(`grep x ${spills}/1.txt`)).toMatchObject({ decision: 'allow', reads: [`${spills}/1.txt`] });
  });
});

describe('writes', () => {
  const files = { ...SOURCES, '.github/workflows/ci.yml': '', 'vendor/lib/.git': 'gitdir: x' };

  it("never reach the runner's files, git's, or protected ones", async () => {
    const { run, write, workspace } = await openGate({
      files,
      plan: { paths: ['**'] },
      layers: [{ approval_mode: 'allow' }],
    });
    fs.symlinkSync('.git/hooks/pre-commit', `${workspace}/dangling`);
    const targets = [
      'task.yaml',
      'TASK.yaml',
      '.runner/t/approval.json',
      '.git/hooks/x',
      'dangling',
      '.github/workflows/new.yml',
      'vendor/lib/a.c',
      '../x',
    ];
    expect(other(targets, (file) => write(file).decision, 'deny')).toEqual([]);
    for (const template of ['echo > %', 'sed -i p %', 'cp README.md %', 'tee %']) {
      expect(other(targets, (file) => run(template.replace('%', file)).decision, 'deny')).toEqual([]);
    }
    const sweeping = [
      'rm -rf .',
      'rm -rf .github',
      'mv .github x',
      'cp /tmp/task.yaml .',
      'git rm task.yaml',
      'find . -delete',
    ];
    expect(other(sweeping, (script) => run(script).decision, 'deny')).toEqual([]);
    expect(run("rm -rf src dangling && find . -name '*.pyc' -delete").decision).toBe('allow');
  });

  it("are held to the plan's paths, by where they really go", async () => {
    const { run, write, workspace } = await openGate({ files, plan: { paths: ['src/**', 'app/(shop)/[id].ts'] } });
    fs.symlinkSync('../README.md', `${workspace}/src/up`);
    expect(write('src/new/c.py')).toMatchObject({
      decision: 'allow',
      rule: 'plan',
      writes: [`${workspace}/src/new/c.py`],
    });
    expect(write('app/(shop)/[id].ts').decision).toBe('allow');
    expect([write('README.md').decision, write('src/up').decision]).toEqual(['ask', 'ask']);
    expect([run('cd src && echo x > a.py').decision, run('echo x > README.md').decision]).toEqual(['allow', 'ask']);
  });
});
