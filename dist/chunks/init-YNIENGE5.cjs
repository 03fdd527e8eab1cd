"use strict";var f=Object.defineProperty;var q=Object.getOwnPropertyDescriptor;var C=Object.getOwnPropertyNames;var E=Object.prototype.hasOwnProperty;var N=(e,t)=>{for(var n in t)f(e,n,{get:t[n],enumerable:!0})},M=(e,t,n,r)=>{if(t&&typeof t=="object"||typeof t=="function")for(let s of C(t))!E.call(e,s)&&s!==n&&f(e,s,{get:()=>t[s],enumerable:!(r=q(t,s))||r.enumerable});return e};var R=e=>M(f({},"__esModule",{value:!0}),e);var V={};N(V,{init:()=>T});module.exports=R(V);var a=require("./chunk-344S3DNX.cjs"),i=require("./chunk-PT3KEQGV.cjs"),ne=require("./chunk-SPK4YI7Q.cjs"),k="OWNER/gated-runner@v1",g=e=>/^[\w.][\w ./-]*$/.test(e)?e:JSON.stringify(e),v=e=>`[${e.map(g).join(", ")}]`;function I({provider:e,name:t,base_url:n,api_key_env:r}){return n?`model:
${Object.entries({provider:e,name:t,base_url:n,api_key_env:r}).filter(([,s])=>s).map(([s,o])=>`  ${s}: ${g(String(o))}`).join(`
`)}`:`model: ${g(`${e}/${t}`)}`}function W(e,t,n){let r=n?"":"# ",s=v(n?.commands??["make test"]);return`prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
${I(e)}
policy: ${t}

# What the model may run while it plans, on a throw-away copy.
${r}probes: ${s}
# What the runner itself runs after the change. All must pass.
${r}verify: ${s}
# The network for those commands.
hosts: ${v(n?.hosts??[])}

limits: { minutes: 30, tokens: 2000000 }
publish: pull_request
`}var P=`# Reads run. Every other command and every edit must be in the plan that a person approved.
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
`;function G(e,t,n){return`# Comment \`/runner plan\` on an issue or a pull request, then approve the plan that comes back.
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
  persist-credentials: false`,...n?.setup??[],`uses: ${k}
with:
  task: ${e}
  install-sandbox: true${t?`
env:
  ${t}: \${{ secrets.${t} }}`:""}`].map(r=>`      - ${r.replaceAll(`
`,`
        `)}
`).join("")}`}var d=["registry.npmjs.org"],$=["pypi.org","files.pythonhosted.org"],x=["repo.maven.apache.org"],z=["services.gradle.org","plugins.gradle.org","plugins-artifacts.gradle.org"],l=(e,t,...n)=>({commands:e,hosts:t,setup:n});function D({has:e,text:t}){let{scripts:n,packageManager:r}=Object(U(t("package.json"))),s=typeof n?.test=="string"&&!n.test.includes("no test specified"),o=(p,...c)=>r?String(r).startsWith(`${p}@`):c.some(e);if(o("bun","bun.lock","bun.lockb"))return l(["bun install --frozen-lockfile",s?"bun run test":"bun test"],d,"run: npm install --global bun");if(s){if(o("pnpm","pnpm-lock.yaml"))return l(["pnpm install --frozen-lockfile","pnpm test"],d,"run: npm install --global pnpm");if(o("yarn","yarn.lock")){let p=[...d,"registry.yarnpkg.com"];return e(".yarnrc.yml")?l(["yarn install --immutable","yarn test"],[...p,"repo.yarnpkg.com"],"run: corepack enable"):l(["yarn install --frozen-lockfile","yarn test"],p)}return l([e("package-lock.json")?"npm ci":"npm install --no-package-lock","npm test"],d)}}function F({has:e,text:t}){let n=["requirements.txt","requirements-dev.txt"].filter(e),r=e("setup.py")||/^\[(project|build-system)\]/m.test(t("pyproject.toml"));if(!r&&n.length===0&&!["pyproject.toml","pytest.ini","tox.ini"].some(e))return;if(e("uv.lock"))return l(["uv run --with pytest pytest"],$,"run: pipx install uv");if(e("poetry.lock"))return l(["poetry install","poetry run pytest"],$,"run: pipx install poetry");let s=[`uses: actions/setup-python@v6
with:
  python-version: 3.x`,`run: ${["pip install pytest",...n.map(o=>`-r ${o}`),...r?["-e ."]:[]].join(" ")}`];return l(["python3 -m pytest"],[],...s)}function J({has:e}){if(e("go.mod"))return l(["go test ./..."],["proxy.golang.org","sum.golang.org"],`uses: actions/setup-go@v6
with:
  go-version-file: go.mod`);if(e("Cargo.toml"))return l(["cargo test"],["index.crates.io","static.crates.io"]);if(e("pom.xml"))return j(`${e("mvnw")?"./mvnw":"mvn"} --batch-mode test`,x);if(["build.gradle","build.gradle.kts","settings.gradle","settings.gradle.kts"].some(e))return j(`${e("gradlew")?"./gradlew":"gradle"} --no-daemon test`,[...x,...z])}var j=(e,t)=>({...l([e],t),caveat:"Java ignores HTTPS_PROXY, the only way out of the sandbox. Give the build that proxy, or run it offline."});function H({text:e}){let t=["GNUmakefile","makefile","Makefile"].map(e).join(`
`),n=["test","check"].find(r=>new RegExp(`^${r} *:(?!=)`,"m").test(t));return n?l([`make ${n}`],[]):void 0}function K(e){let t=r=>i.a.statSync(i.c.join(e,r),{throwIfNoEntry:!1})?.isFile()??!1,n={has:t,text:r=>t(r)?i.a.readFileSync(i.c.join(e,r),"utf8"):""};return D(n)??J(n)??F(n)??H(n)}function U(e){try{return JSON.parse(e.trim())}catch{return}}var h=".github/runner/resolve.yaml",_=".github/runner/policy.yaml",S=".github/workflows/runner.yml",X="anthropic/claude-sonnet-5-6";async function T({cwd:e,workspace:t,model:n=X,env:r}){let s=i.c.resolve(e,t??".");if(!i.a.existsSync(s))throw new a.f((0,a.c)(`There is no folder ${s}. Check --workspace.`));let o=t?s:(0,a.Ta)(s);if(!o)throw new a.f((0,a.c)(`${s} is not in a git repository. Run \`git init\`, or pass --workspace.`));let p=Y((await(0,a.Cd)(n,e)).plan,i.c.join(o,h)),c=K(o),b={[h]:W(p,i.c.basename(_),c),[_]:P,[S]:G(h,(0,a.Ub)(p),c)},m=Object.entries(b).flatMap(([u,y])=>L(i.c.join(o,u),y)?[u]:[]),w=Object.keys(b).filter(u=>!m.includes(u)),A=[...m.includes(h)?B(p,c,r):[],`Check the set-up: runner check ${i.c.relative(e,i.c.join(o,h))}`,...m.includes(S)?Q((0,a.Ub)(p)):[]],O=[...m.map(u=>`Wrote ${u}`),...w.map(u=>`Kept ${u}, which was already there`),`
Next:`,...A.map((u,y)=>`${y+1}. ${u}`)];return{written:m,kept:w,summary:O.join(`
`)}}function Y(e,t){if(e.provider==="replay")return{...e,name:i.c.relative(i.c.dirname(t),e.name)};let n=a.Tb[e.provider];return n.base_url?e:{...e,base_url:"https://fill-in.invalid/v1",api_key_env:n.key??"MODEL_API_KEY"}}function L(e,t){try{return i.a.mkdirSync(i.c.dirname(e),{recursive:!0}),i.a.writeFileSync(e,t,{flag:"wx"}),!0}catch(n){if((0,a.qa)(n)==="EEXIST"&&n.syscall==="open")return!1;throw new a.f((0,a.c)(`Cannot write ${e}: ${(0,a.j)(n)}. Mend that and run \`runner init\` again.`))}}function*B(e,t,n){yield t?`Read the task. It takes \`${t.commands.join(" && ")}\` to be how this repository is tested.`:"No test command was found. Set `verify` and `probes` in the task: until then, nothing checks a change.",t?.caveat&&(yield t.caveat),e.base_url&&(yield"Set `model.base_url` in the task to your API's address.");let r=(0,a.Ub)(e);r&&!n[r]&&(yield`To run it on this machine, set ${r}.`)}function*Q(e){yield`The Action has no published address, so \`${k}\` in the workflow is a placeholder and will not run. Push gated-runner to a repository of your own, and name that repository and a tag or commit there.`,e&&(yield`Add the repository secret ${e}.`),yield"In Settings > Actions > General, allow GitHub Actions to create pull requests.",yield"Commit these files to the default branch, then comment `/runner plan` on an issue."}0&&(module.exports={init});
