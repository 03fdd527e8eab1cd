"use strict";var v=Object.defineProperty;var q=Object.getOwnPropertyDescriptor;var I=Object.getOwnPropertyNames;var M=Object.prototype.hasOwnProperty;var P=(e,n)=>{for(var t in n)v(e,t,{get:n[t],enumerable:!0})},R=(e,n,t,s)=>{if(n&&typeof n=="object"||typeof n=="function")for(let a of I(n))!M.call(e,a)&&a!==t&&v(e,a,{get:()=>n[a],enumerable:!(s=q(n,a))||s.enumerable});return e};var W=e=>R(v({},"__esModule",{value:!0}),e);var ee={};P(ee,{init:()=>O});module.exports=W(ee);var r=require("./chunk-I7GORFL5.cjs"),i=require("./chunk-PT3KEQGV.cjs"),re=require("./chunk-SPK4YI7Q.cjs"),$="OWNER/gated-runner@v1",k=e=>/^[\w.][\w ./-]*$/.test(e)?e:JSON.stringify(e),j=e=>`[${e.map(k).join(", ")}]`;function C({provider:e,name:n,base_url:t,api_key_env:s}){return t?`model:
${Object.entries({provider:e,name:n,base_url:t,api_key_env:s}).filter(([,a])=>a).map(([a,u])=>`  ${a}: ${k(String(u))}`).join(`
`)}`:`model: ${k(`${e}/${n}`)}`}function G(e,n,t){let s=t?"":"# ",a=j(t?.commands??["make test"]);return`prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
${C(e)}
policy: ${n}

# What the model may run while it plans, on a throw-away copy.
${s}probes: ${a}
# What the runner itself runs after the change. All must pass.
${s}verify: ${a}
# The network for those commands.
hosts: ${j(t?.hosts??[])}

limits: { minutes: 30, tokens: 2000000 }
publish: pull_request
`}var H=`# Reads run. Every other command and every edit must be in the plan that a person approved.
# To see what this allows: runner explain --policy .github/runner/policy.yaml --mode act -- COMMAND
rules:
  - { tool_id: shell_exec, command: "git push*", decision: deny, reason: The runner publishes the change itself }
command_blacklist: ["sudo *"]
paths:
  protected: [".github/**"]
  secret: [".env*"]
limits: { minutes: 60 }
# With "required", a run stops where commands cannot be isolated.
sandbox: auto
approvals: { permission: write, count: 1, expires: 7d }
`;function D(e,n,t){return`# Comment \`/runner plan\` on an issue or a pull request, then approve the plan that comes back.
name: Runner
on:
  issue_comment:
    types: [created]

permissions:
  contents: write
  issues: write
  pull-requests: write

jobs:
  runner:
    if: contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    steps:
${[`uses: actions/checkout@v7
with:
  persist-credentials: false`,...t?.setup??[],`uses: ${$}
with:
  task: ${e}
  install-sandbox: true${n?`
env:
  ${n}: \${{ secrets.${n} }}`:""}`].map(s=>`      - ${s.replaceAll(`
`,`
        `)}
`).join("")}`}var f=["registry.npmjs.org"],x=["pypi.org","files.pythonhosted.org"],_=["repo.maven.apache.org"],F=["services.gradle.org","plugins.gradle.org","plugins-artifacts.gradle.org"],l=(e,n,...t)=>({commands:e,hosts:n,setup:t});function K({has:e,text:n}){let{scripts:t,packageManager:s}=Object((0,r.s)(n("package.json"))),a=typeof t?.test=="string"&&!t.test.includes("no test specified"),u=(p,...c)=>s?String(s).startsWith(`${p}@`):c.some(e);if(u("bun","bun.lock","bun.lockb"))return l(["bun install --frozen-lockfile",a?"bun run test":"bun test"],f,"run: npm install --global bun");if(a){if(u("pnpm","pnpm-lock.yaml"))return l(["pnpm install --frozen-lockfile","pnpm test"],f,"run: npm install --global pnpm");if(u("yarn","yarn.lock")){let p=[...f,"registry.yarnpkg.com"];return e(".yarnrc.yml")?l(["yarn install --immutable","yarn test"],[...p,"repo.yarnpkg.com"],"run: corepack enable"):l(["yarn install --frozen-lockfile","yarn test"],p)}return l([e("package-lock.json")?"npm ci":"npm install --no-package-lock","npm test"],f)}}function z(e,{has:n}){let t=[".nvmrc",".node-version"].find(n);return!e||!t?e:{...e,setup:[`uses: actions/setup-node@v6
with:
  node-version-file: ${t}`,...e.setup]}}function B({has:e,hasFolder:n,text:t}){let s=["requirements.txt","requirements-dev.txt"].filter(e),a=e("setup.py")||/^\[(project|build-system)\]/m.test(t("pyproject.toml"));if(!a&&s.length===0&&!["pyproject.toml","pytest.ini","tox.ini"].some(e))return;if(e("uv.lock"))return l(["uv run --with pytest pytest"],x,"run: pipx install uv");if(e("poetry.lock"))return l(["poetry install","poetry run pytest"],x,"run: pipx install poetry");let u=/^\[project\.optional-dependencies\][\s\S]*?(?=^\[|(?![\s\S]))/m.exec(t("pyproject.toml"))?.[0]??"",p=["test","tests","testing","dev"].find(m=>new RegExp(`^${m} *=`,"m").test(u)),c=a?[p?`-e '.[${p}]'`:"-e ."]:[],h=[`uses: actions/setup-python@v6
with:
  python-version: 3.x`,`run: ${["pip install pytest",...s.map(m=>`-r ${m}`),...c].join(" ")}`];return l([`${n("src")?"PYTHONPATH=src ":""}python3 -m pytest`],[],...h)}function U({has:e}){if(e("go.mod"))return l(["go test ./..."],["proxy.golang.org","sum.golang.org"],`uses: actions/setup-go@v6
with:
  go-version-file: go.mod`);if(e("Cargo.toml"))return l(["cargo test"],["index.crates.io","static.crates.io"]);if(e("pom.xml"))return S(`${e("mvnw")?"./mvnw":"mvn"} --batch-mode test`,_);if(["build.gradle","build.gradle.kts","settings.gradle","settings.gradle.kts"].some(e))return S(`${e("gradlew")?"./gradlew":"gradle"} --no-daemon test`,[..._,...F])}var S=(e,n)=>({...l([e],n),caveat:"Java ignores HTTPS_PROXY, the only way out of the sandbox. Give the build that proxy, or run it offline."});function X({text:e}){let n=["GNUmakefile","makefile","Makefile"].map(e).join(`
`),t=["test","check"].find(s=>new RegExp(`^${s} *:(?!=)`,"m").test(n));return t?l([`make ${t}`],[]):void 0}function Y(e){let n=s=>i.a.statSync(i.c.join(e,s),{throwIfNoEntry:!1}),t={has:s=>n(s)?.isFile()??!1,hasFolder:s=>n(s)?.isDirectory()??!1,text:s=>t.has(s)?i.a.readFileSync(i.c.join(e,s),"utf8"):""};return z(K(t),t)??U(t)??B(t)??X(t)}var d=".github/runner/resolve.yaml",T=".github/runner/policy.yaml",g=".github/workflows/runner.yml",J="anthropic/claude-sonnet-5-6";async function O(e){let{cwd:n,env:t}=e,s=(0,r.lb)(e),a=o=>i.c.relative(n,i.c.join(s,o)),u=i.c.join(s,d),p=i.a.existsSync(u)?await(0,r.Dd)({task:u,needsModel:!1,cwd:n,env:t}):void 0,c=p?.task.model?.plan??L((await(0,r.Bd)(e.model??J,n)).plan,u),h=Y(s),m={[d]:G(c,i.c.basename(T),h),...!p&&{[T]:H},[g]:D(d,(0,r.Xb)(c),h)},y=Object.entries(m).flatMap(([o,b])=>Q(i.c.join(s,o),b)?[o]:[]),w=Object.keys(m).filter(o=>!y.includes(o)),A=(0,r.ua)(i.c.join(s,g))?.includes(d),E=[...y.includes(d)?V(c,h,t):[],`Check the set-up: runner check ${a(d)}`,...y.includes(g)?Z((0,r.Xb)(c)):[],...A?[]:[`${a(g)} does not run this task. Rename it, and run \`runner init\` again.`]],N=[...y.map(o=>`Wrote ${a(o)}`),...w.map(o=>`Kept ${a(o)}, which was already there`),`
Next:`,...E.map((o,b)=>`${b+1}. ${o}`)];return{written:y,kept:w,summary:N.join(`
`)}}function L(e,n){if(e.provider==="replay")return{...e,name:i.c.relative(i.c.dirname(n),e.name)};let t=r.Wb[e.provider];return t.base_url?e:{...e,base_url:"https://fill-in.invalid/v1",api_key_env:t.key??"MODEL_API_KEY"}}function Q(e,n){try{return i.a.mkdirSync(i.c.dirname(e),{recursive:!0}),i.a.writeFileSync(e,n,{flag:"wx"}),!0}catch(t){if((0,r.ra)(t)==="EEXIST"&&t.syscall==="open")return!1;throw new r.f((0,r.c)(`Cannot write ${e}: ${(0,r.j)(t)}. Mend that and run \`runner init\` again.`))}}function*V(e,n,t){yield n?`Read the task. It takes \`${n.commands.join(" && ")}\` to be how this repository is tested.`:"No test command was found at the root. Set `verify` and `probes` in the task: until then, nothing checks a change.",n?.caveat&&(yield n.caveat),e.base_url&&(yield"Set `model.base_url` in the task to your API's address.");let s=(0,r.Xb)(e);s&&!t[s]&&(yield`To run it on this machine, set ${s}.`),t.GITHUB_TOKEN||(yield"To open pull requests from this machine, set GITHUB_TOKEN. Plan and act work without it.")}function*Z(e){yield`The Action has no published address, so \`${$}\` in the workflow is a placeholder and will not run. Push gated-runner to a repository of your own, and name that repository and a tag or commit there.`,e&&(yield`Add the repository secret ${e}.`),yield"In Settings > Actions > General, allow GitHub Actions to create pull requests.",yield"Commit these files to the default branch, then comment `/runner plan` on an issue."}0&&(module.exports={init});
