import { describe, expect, it } from 'vitest';
import { commands, openGate, other } from '../gate/harness.ts';

// These are only ever given to the gate. None of them is run.
const READS = {
  syntax: commands`
    ls src && wc -l a.txt || echo none; pwd
    ls⏎cat a.txt | head -3 &
    (cd src && ls) 2>/dev/null
    { ls; pwd; } 2>&1 | sort
    echo "$(cat a.txt)" ´pwd´
    cmp <(sort a.txt) <(sort b.txt)
    cat <<'END'⏎$(touch x)⏎END
    grep x <<< "$HOME"
    l\s 'a'"."txt $'b\x2etxt'
    ls src/{one,two}.ts f{1..3}
    LC_ALL=C WHO=me sort a.txt
    f=a.txt; sed -n 2p $f
    for f in *.txt; do echo "$f: $(wc -l < "$f")"; sed 1q "$f"; done
    while IFS= read -r line; do echo "§{line%.*}"; done < a.txt
    if [ -f a.txt ] && [[ -d src ]]; then cat a.txt; elif true; then :; else ls; fi
    case "$1" in a*) ls ;; *) pwd ;; esac
    set -euo pipefail; ! time ls
    ls # ; touch x
  `,
  wrappers: commands`
    env TZ=UTC timeout -s KILL 5 nice -n 3 cat a.txt
    command -v node
    gofmt -s -l .; shfmt -d a.sh; go version; go env -json GOFLAGS
    pip list --format json --not-required; pip check; npm ls --depth=0; gem list
    bash -o pipefail -ec 'ls | sh -c "wc -l"'
    bash -n build.sh
    find src -name '*.ts' -print0 | sort -z | xargs -0 -n 20 sed -n 1p
    find . -type f -exec sh -c 'head -1 "$1"' _ {} \;
    git ls-files | xargs -I{} wc -l {}
  `,
  programs: commands`
    /usr/bin/sort -t, -k2,2nr --uniq a.txt
    sort -k -o a.txt
    uniq -c -f 1 a.txt
    tee /dev/null
    xxd -ps -l 16 a.txt
    tar -tzf a.tgz; tar tf a.tar; unzip -l a.zip; gunzip -c a.gz; zcat a.gz
    jq -r --arg k v '.items[] | select(.n > 1)' a.json
    date -u +%F; df -h; du -sh .; ps aux; uname -a; which node
    node --version; python3.12 -V; rm --help
    rg -n --pre-glob '*.x' -g '!dist' needle
    find . -name -delete -o -newermt yesterday -printf '%p\n'
    find "$DIR" -user $USER
  `,
  sed: commands`
    sed -ne '/a/,+2{s/w/e/gI;p}' -e '$=' a.txt
    sed ':top;N;$!btop;y/we/ew/' a.txt
    sed '2i we write' a.txt
    sed -E 's|[^/]+/||; \,x,d' a.txt
    sed 's/[^/]*$/w e/' a.txt
    sed -n "§{FROM},§{TO}p" a.txt
  `,
  awk: commands`
    awk -F: -v n=3 '$1 > n || /a|b/ { print $2, ($3 > 1) }' a.txt
    awk '{ s += $1 / 2 } END { if (s >= 1) print "a > b | system" }' a.txt
    awk '{ print > "/dev/stderr" }' a.txt
    awk 'NR > 1 { getline; print }' a.txt
  `,
  git: commands`
    git -C src --no-pager log --oneline -5 HEAD@{2}..HEAD@{1} -- a.txt
    git diff --text --output-indicator-new=+ $(git merge-base HEAD main)
    git branch -avv --contains HEAD; git tag -l 'v*'; git stash list; git reflog -3
    git config user.name; git remote -v; git worktree list; git apply --check a.patch
    git log --grep='reset --hard'
  `,
};

const WRITES = {
  syntax: commands`
    ls >| out
    ls &>> out
    ls >& out
    cat <> a.txt
    echo x 1< a.txt > /dev/stdout
    cat < /dev/tcp/example.com/80
    { ls; } > out
    ls⏎touch x
    cat <<END⏎$(touch x)⏎END
    cat <<END⏎´touch x´⏎END
    echo "§{x:-$(touch y)}"
    echo §{x:=1}
    echo §{x@P}
    echo §{!x}
    echo §{a[x]}
    echo $((x))
    echo $[x]
    [[ $(cat a.txt) -eq 1 ]]
    [ -v 'a[$(touch x)]' ]
    RANDOM='a[$(touch x)]'
    printf -v PATH x
    printf -- %n PATH
    read PATH
    for PATH in .; do ls; done
    ls > >(tee out)
    ls() { touch x; }; ls
    case $(touch x) in *) ;; esac
    ls "unclosed
    set -- -i
  `,
  'unknown words': commands`
    x=-i; sed $x p a.txt
    x=-n; true && x=-i; sed $x p a.txt
    x=-n; for n in 1 2; do sed $x p a.txt; x=-i; done
    sed $(cat a.txt) p b.txt
    sed "1$LANG;touch x" a.txt
    echo -delete; find . $_
    find . $UNSET-delete
    find . -name $UNSET -name -delete
    sort {-o,out} a.txt
    sort $(wc -l --help)
    cat a.txt | xargs sort
    find . | xargs uniq
    uniq *.txt
    $(echo touch) x
    $EDITOR a.txt
    find . -exec sh -c 'cat {}' \;
  `,
  settings: commands`
    PATH=. ls
    PATH=.; ls
    export LD_PRELOAD=./x.so
    env GIT_EXTERNAL_DIFF=./x git diff
    BASH_ENV=x bash -c ls
    RIPGREP_CONFIG_PATH=x rg a
    env -S 'touch x'
  `,
  programs: commands`
    ./ls
    sudo ls
    npm test
    gofmt -l -w .
    gofmt -cpuprofile x a.go
    go env -w A=b
    pip list --outdated
    bash build.sh
    echo ls | sh
    timeout 5 xargs touch
    sort -uo out a.txt
    sort --out=out a.txt
    sort --compress-program=x a.txt
    xxd -ps a.txt out
    tree -Lo 1 out
    file -C
    date 010100002030
    hostname other
    xz -t -d a.xz
    tar -tf a.tar --to-command=x
    tar -tf host:a.tar
    rg -nz a
    rg --pre=x a
    fd -x touch
    /usr/bin/time -o out ls
    find . -fls out
    find . -files0-from a.txt
  `,
  sed: commands`
    sed -n p a.txt --in-pla
    sed -Ei s/a/b/ a.txt
    sed -e p -e 'w out' a.txt
    sed '/a/{s/b/c/gw out⏎}' a.txt
    sed 's/[/]/x/w out' a.txt
    sed 's/[[.].]/]/i/w out/p' a.txt
    sed ':a#;w out' a.txt
    sed '$!e date' a.txt
  `,
  awk: commands`
    awk '{ print $1,⏎$2 > "out" }' a.txt
    awk '{ printf("%s", $1) > f }' a.txt
    awk '{ "date" | getline d }' a.txt
    awk 'BEGIN { x = 0x1system("date") }'
    awk '{ if (x) /"/; system("date") } # "' a.txt
    awk '{ getline x < "/inet/tcp/0/example.com/80" }'
    awk -i inplace 1 a.txt
    awk -f prog.awk
  `,
  git: commands`
    git diff --outp=out
    git log --grep -- --output=out
    git grep -O x
    git tag v1
    git branch -m a b
    git stash
    git reflog expire --all
    git remote show origin
    git symbolic-ref HEAD refs/heads/x
    git hash-object -w a.txt
    git --git-dir=x status
    git fetch
  `,
};

describe.each([
  ['read', READS],
  ['write', WRITES],
])('class %s', (expected, groups) => {
  it.each(Object.entries(groups))('%s', async (_, cases) => {
    const { run } = await openGate({ files: { 'a.txt': '', 'b.txt': '', 'src/one.ts': '' } });
    expect(other(cases, (script) => run(script).class, expected)).toEqual([]);
  });
});

it('sees an option in a file name that a glob finds', async () => {
  const { run } = await openGate({ files: { '-i': '', 'a.txt': '' } });
  expect(run('sed p *').class).toBe('write');
  expect(run('sed p ./*').class).toBe('read');
});

it.each([
  ['length', `echo ${'x'.repeat(70_000)}`, 'over 65536 characters'],
  ['depth', `${'echo $('.repeat(40)}ls${')'.repeat(40)}`, 'nested more than 32 deep'],
  ['wrappers', `${'env '.repeat(40)}ls`, 'nested more than 32 deep'],
  ['braces', `echo ${'{a,b}'.repeat(30)}`, 'over 1000 words'],
  ['loops', `${'for a in {1..99}; do '.repeat(4)}ls${'; done'.repeat(4)}`, 'too many commands'],
  ['growth', `a=xxxxxxxx; ${'a=$a$a; '.repeat(60)}`, 'too many commands'],
  ['syntax', 'if true; then ls', 'not valid bash'],
])('refuses a script past the limit on %s, even when all is allowed', async (_, script, cause) => {
  const { run } = await openGate({ plan: { commands: [script] }, layers: [{ approval_mode: 'allow' }] });
  expect(run(script)).toMatchObject({ decision: 'deny', class: 'write', reason: expect.stringContaining(cause) });
});
